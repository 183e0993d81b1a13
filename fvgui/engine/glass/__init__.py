"""What belongs to the sensor and not to the finger: its pattern, and the check for shared marks."""
