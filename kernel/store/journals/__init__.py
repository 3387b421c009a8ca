"""Reading and trimming the journals, and the public views."""
