"""All that the gateway does."""
