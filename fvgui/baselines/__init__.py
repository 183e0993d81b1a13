"""The published methods that the shipped one is measured against, and the protocol that all methods share."""
