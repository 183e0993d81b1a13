"""Linux's real camera drivers and libusb, in a virtual machine with emulated cameras. See `run`."""
