"""A found finger → its strip, features and quality."""
