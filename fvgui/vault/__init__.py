"""The encrypted folder that keeps enrolled fingers. docs/vault-format.md describes its files."""
