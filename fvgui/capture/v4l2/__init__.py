"""Cameras on Linux, through the kernel's Video4Linux interface."""
