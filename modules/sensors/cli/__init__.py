"""The command `brain sensors` and its actions."""
