"""Procedural fingers, for training, the demo sensor and tests. None of them is a real person's."""
