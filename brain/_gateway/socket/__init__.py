"""The edge for scripts: msgpack frames over a WebSocket."""
