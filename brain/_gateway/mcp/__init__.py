"""The MCP edge: tools over the operations."""
