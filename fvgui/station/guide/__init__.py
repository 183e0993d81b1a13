"""What the person at the sensor is shown: states that a window draws, and that know no Qt."""
