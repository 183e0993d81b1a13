"""frame → where the finger lies."""
