"""The values that the layers pass around."""
