"""The OpenSynaptic wire beyond the codec: control messages, packing and units."""
