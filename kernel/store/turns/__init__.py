"""What turns read and write: neurons, the outbox, and the commit."""
