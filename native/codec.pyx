# cython: language_level=3, auto_pickle=False
"""The sensor wire format of OpenSynaptic: checking, decoding and encoding frames.

Any bytes give either a frame or a `BadFrame`, and a bad frame changes nothing. Input is read only
through the spans of primitives.pxi, and output is written only through its bounded buffer.
codec.pyi documents the interface.
"""

from cpython.array cimport array, resize
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport Py_SIZE
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.math cimport fabs, llrint
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

cimport cython

from base64 import b64decode, urlsafe_b64encode
from hashlib import sha256
from math import isfinite

__all__ = ["BadFrame", "ColumnDecoder", "Columns", "Encoder", "scaled"]

cdef enum:
    _FRAME_BYTES_MAX = 4096
    _SENSORS_MAX = 256

FRAME_BYTES_MAX = _FRAME_BYTES_MAX
SENSORS_MAX = _SENSORS_MAX

include "causes.pxi"
include "primitives.pxi"
include "header.pxi"
include "masking.pxi"
include "frame.pxi"
include "bodies.pxi"
include "decoder.pxi"
include "columns.pxi"
include "encoder.pxi"
include "readings.pxi"
