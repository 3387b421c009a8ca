"""Patches between two texts that are mostly alike, such as one state before and after a turn."""

def make_patch(base: str, wanted: str) -> str:
    """What `apply_patch` needs to make `wanted` from `base`. It takes time in proportion to their lengths."""

def apply_patch(base: str, patch: str) -> str: ...
