"""What may happen in a brain, what did, and the difference. It has no neuron, and only reads.

canonical, graph, diff, renderings  the connectome format, for any graph
wiring, links, senses, mapping      a brain's views, read as such graphs. Other modules may use `wiring`
live                                the same, folded by type for a page that polls
"""

from brain import Module

module = Module(
    "connectome",
    description="What may happen in a brain, what did, and the difference.",
    commands={"connectome": "brain.modules.connectome.commands:main"},
    routes="brain.modules.connectome.routes:router",
    pages={"Graph": "pages/graph.js"},
)


__all__ = ["module"]
