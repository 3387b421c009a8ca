from contextlib import ExitStack
from pathlib import Path

import pytest
from manual import all_blocks, follow
from running import ROOT, needs
from serving import Person, events_of

pytestmark = pytest.mark.real_brain


@needs("curl")
@pytest.mark.long
def test_the_examples_of_the_http_page(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    module, (_, console), *edge = all_blocks(ROOT / "docs/http.md")
    console = console.replace("brain up pantry.py", "brain up pantry.py pantry_edge.py")
    with ExitStack() as stack:
        up = follow([module, *edge, ("console", console)], stack)
        reader = Person(up.ready_line.split()[1], Path("auth").read_text().split()[-1])
        assert reader.get("/shelves/top") == ["rice"]
        with reader.http.stream("GET", "/shelves/top/events") as response:
            assert next(events_of(response))[:2] == ("stocked", "1")
        assert reader.use_tool("count_items", shelf="top").structured_content == {"result": 1}
