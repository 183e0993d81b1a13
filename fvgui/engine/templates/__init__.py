"""Several samples → one template; many templates → a shortlist."""
