"""Rolling deploys under load."""
