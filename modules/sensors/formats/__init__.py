"""Reads what devices send as text: JSON, SenML and Influx line protocol.

SenML and the flattening of JSON are our own code: both are short, and no SenML library for Python is kept up.
"""
