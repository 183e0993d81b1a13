"""The guide: what the person at the sensor sees."""
