"""The codec actor. It keeps no state, so its successor can take over any call."""

from __future__ import annotations

from brain import Own, Service
from brain.native.codec import group_by_device


class Codec(Service, alias="sensors.codec", placement=Own()):
    def parse(self, frames: list[bytes]) -> tuple[dict[str, list[bytes]], dict[str, int]]:
        """The sound frames in order by device name, and the others counted by cause."""
        by_device, causes = group_by_device(frames)
        return {str(aid): sound for aid, sound in by_device.items()}, causes
