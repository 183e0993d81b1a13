"""Two sets of features → alignment, patch scores and a fused score."""
