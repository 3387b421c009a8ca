"""Reading and trimming the journals."""
