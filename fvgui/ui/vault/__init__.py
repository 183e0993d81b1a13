"""The Vault page."""
