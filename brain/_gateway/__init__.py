"""Takes requests: `server` hands each to an edge, and the edges call the one set of `operations`."""
