"""Enrolling, recognising and managing the people of one vault. `registry.Registry` is the way in."""
