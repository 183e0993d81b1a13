"""File names that a report or a figure must keep as text."""

import sys

MARKUP = "&lt;b&" if sys.platform == "win32" else "<b>&"
"""Windows allows no angle bracket in a name."""
