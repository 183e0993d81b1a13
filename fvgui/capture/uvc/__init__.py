"""USB video class (UVC) sensors, streamed over a bulk endpoint through pyusb."""
