"""What the HTTP and MCP edges share. Nothing here is imported before the first such request."""
