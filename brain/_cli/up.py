"""`brain up`."""

from __future__ import annotations

from argparse import Namespace
from contextlib import suppress

from brain.kernel.catalog.loading import locate

_FLAGS = ("data", "database", "port", "udp", "ray", "placement", "log_level", "log_format")


def run(options: Namespace) -> int:
    flags = {name: getattr(options, name) for name in _FLAGS if getattr(options, name) is not None}
    with suppress(KeyboardInterrupt):
        sources = [locate(module) for module in options.modules]
        if options.reload:
            from brain._runtime.reloading import up_and_reload

            return up_and_reload(sources, flags, is_standby=options.standby)
        from brain._runtime.up import up

        up(sources, flags, is_standby=options.standby)
    return 0
