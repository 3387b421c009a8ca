"""Stops in pdb at a handler's first line, and again where it raises."""

from __future__ import annotations

import inspect
import pdb
import sys
from bdb import BdbQuit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any


@contextmanager
def debugging(method: Callable[..., Any]) -> Iterator[None]:
    code, debugger = inspect.unwrap(method).__code__, pdb.Pdb(nosigint=True)

    def wait_for_handler(frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_code is not code:
            return None
        debugger.set_trace(frame)
        return debugger.trace_dispatch

    sys.settrace(wait_for_handler)
    try:
        yield
    except BdbQuit:
        raise KeyboardInterrupt from None
    except Exception as error:
        sys.settrace(None)
        print(f"The turn raised {error!r}.")
        debugger.reset()
        debugger.interaction(None, error.__traceback__)
        raise
    finally:
        sys.settrace(None)
