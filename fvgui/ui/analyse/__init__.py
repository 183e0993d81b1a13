"""The Analyse page: Inspect explains one pair, Evaluate measures a folder."""
