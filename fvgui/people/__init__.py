"""Enrolling, recognising and managing the people of one vault. `People` is the way in."""
