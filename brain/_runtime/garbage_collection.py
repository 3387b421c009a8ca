"""Python's garbage collector, set for a process that makes many short-lived objects."""

import gc

_OBJECTS = 50_000
_OBJECTS_IN_BATCH = 500_000


def tune_garbage_collector() -> None:
    """Call it once all is imported. At the default, each batch has the whole heap walked many times."""
    gc.freeze()
    gc.set_threshold(_OBJECTS, 10, 10)


def put_off_collecting(is_in_batch: bool) -> None:
    """A batch's objects are freed at its end, so walking them before that is in vain."""
    gc.set_threshold(_OBJECTS_IN_BATCH if is_in_batch else _OBJECTS, 10, 10)
