"""Draws and words what was measured. Nothing here measures."""
