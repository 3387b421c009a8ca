"""Reading logs, captures and another hub's files."""
