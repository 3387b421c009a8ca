"""`brain demo`."""
