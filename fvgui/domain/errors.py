"""The base of every failure that a user can act on."""


class FvguiError(Exception):
    """Its message names the cause, and is shown as it is, with no traceback."""

    code = "refused"
    """Its kind, for programs. The words may change, and this does not."""
