"""The `brain` command in a network namespace.

Ray finds a machine's node among its processes, and namespaces share those, so here it is told the address.
"""

import runpy
import sys
from functools import partial

from brain.kernel.cluster.start import prepare_environment

if __name__ == "__main__":
    ip = sys.argv.pop(1)
    prepare_environment(None, ip)
    import ray

    ray.init = partial(ray.init, _node_ip_address=ip)
    runpy.run_module("brain", run_name="__main__")
