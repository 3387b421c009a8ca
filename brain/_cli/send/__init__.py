"""`brain send`, `ask`, `call` and `emit`."""
