"""The hub's side: from the transports to the devices' neurons, and the replies."""
