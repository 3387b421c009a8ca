"""The logger whose records `brain up` prints."""

import logging

log = logging.getLogger("brain")
