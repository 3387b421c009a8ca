"""Shows a brain in the CNStra DevTools panel: its topology, and each flow as it runs.

topology, activity  the panel's entities, from the wiring and from journal entries
protocols           their frames, in each of the two protocols
exporter            the service that sends them
"""

from brain import Module
from brain.modules.devtools.exporter import Exporter, Settings

module = Module(
    "devtools",
    description="Shows a brain in the CNStra DevTools panel.",
    requires=["connectome"],
    settings=Settings,
    services=[Exporter],
    commands={"devtools": "brain.modules.devtools.commands:main"},
)


__all__ = ["module"]
