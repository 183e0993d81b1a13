"""Folders of finger images, in and out: their layouts, and importing and exporting them."""
