"""Hands-free use: from a stream of frames to one sample for each placement of a finger."""
