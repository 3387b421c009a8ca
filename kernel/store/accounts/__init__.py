"""Members, their credentials and their protected texts."""
