"""The wire between a client and the gateway, which both import."""
