"""Enrol and verify people by the veins in a finger."""
