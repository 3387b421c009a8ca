"""What entries record so that past states can be read and turns replayed."""
