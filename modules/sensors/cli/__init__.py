"""`brain sensors`."""
