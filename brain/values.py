"""For a module that handles other code's synapses and values: exact JSON, times, and contracts."""

from brain.contracts.core.bodies import dump_synapse
from brain.contracts.core.entries import to_datetime, to_microseconds
from brain.contracts.core.exact_json import Number, parse_number, quote_decimals, read_json, write_json
from brain.contracts.core.measures import Duration, seconds
from brain.contracts.core.shapes import Shape
from brain.contracts.core.synapse import has_rank, imported_synapses, reply_type

__all__ = [
    "Duration",
    "Number",
    "Shape",
    "dump_synapse",
    "has_rank",
    "imported_synapses",
    "parse_number",
    "quote_decimals",
    "read_json",
    "reply_type",
    "seconds",
    "to_datetime",
    "to_microseconds",
    "write_json",
]
