"""The one server, which hands each request to an edge."""
