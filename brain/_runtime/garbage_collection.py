"""Python's garbage collector, set for a process that makes many short-lived objects."""

import gc


def tune_garbage_collector() -> None:
    """Call it once all is imported. At the default, each batch has the whole heap walked many times."""
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
