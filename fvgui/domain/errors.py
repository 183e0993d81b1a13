"""The base of every failure that a user can act on."""


class FvguiError(Exception):
    """Its message names the cause, and is shown as it is, with no traceback."""
