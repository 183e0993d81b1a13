"""Choosing a source, and setting it up."""
