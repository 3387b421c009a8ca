"""The commands that send, and reading what they send from a file."""
