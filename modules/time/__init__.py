"""Timers and schedules on the kernel's durable clock. They only emit; connections decide who hears."""

from brain import Module
from brain.modules.time.occurrences import first_due
from brain.modules.time.schedule import Schedule
from brain.modules.time.timer import Timer

module = Module("time")

__all__ = ["Schedule", "Timer", "first_due", "module"]
