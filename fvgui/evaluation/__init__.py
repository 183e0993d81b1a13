"""Measures error rates on a labelled folder of images, along the product's own path."""
