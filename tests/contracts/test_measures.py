import pytest
from pydantic import TypeAdapter

from brain.contracts.core.measures import Bytes


@pytest.mark.parametrize(("text", "size"), [("4.1MB", 4_100_000), ("8196.22kB", 8_196_220), ("1.5KiB", 1536)])
def test_a_size_with_a_fraction_is_exact(text, size):
    assert TypeAdapter(Bytes).validate_python(text) == size
