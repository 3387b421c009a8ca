"""The console: a browser application that uses the routes that any member could."""
