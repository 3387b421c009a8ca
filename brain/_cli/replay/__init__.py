"""`brain replay`."""
