# cython: language_level=3, auto_pickle=False
"""Patches between two texts that are mostly alike. patches.pyi documents the interface.

A patch is a series of pieces, each `START LENGTH SIZE TEXT`: copy LENGTH bytes of the base's UTF-8 from
START on, and then add TEXT, which has SIZE bytes. Patches are stored, so this format cannot change.
"""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memcpy

cdef enum:
    # A shorter copy would save less than its piece costs.
    _COPY_BYTES_MIN = 16
    # Most changes replace a number or a word, so the texts are first compared this far ahead.
    _NEAR_BYTES = 32
    _CANDIDATES_MAX = 16


cdef struct _Text:
    const char* data
    Py_ssize_t size


cdef inline bint _is_inside_character(_Text text, Py_ssize_t at) noexcept:
    return at < text.size and (<unsigned char>text.data[at]) & 0xC0 == 0x80


cdef inline Py_ssize_t _common(_Text base, Py_ssize_t start, _Text wanted, Py_ssize_t at) noexcept:
    """How many bytes of whole characters are alike from those places on."""
    cdef Py_ssize_t length = 0, most = min(base.size - start, wanted.size - at)
    if most <= 0 or _is_inside_character(wanted, at):
        return 0
    while length + 64 <= most and memcmp(base.data + start + length, wanted.data + at + length, 64) == 0:
        length += 64
    while length < most and base.data[start + length] == wanted.data[at + length]:
        length += 1
    while _is_inside_character(wanted, at + length):
        length -= 1
    return length


cdef inline Py_ssize_t _bucket(const char* data, Py_ssize_t buckets) noexcept:
    cdef uint64_t halves[2]
    cdef uint64_t odd = 0x9E3779B97F4A7C15ULL
    memcpy(halves, data, _COPY_BYTES_MIN)
    halves[0] *= odd
    return <Py_ssize_t>(((halves[0] ^ (halves[0] >> 29) ^ halves[1]) * odd) >> 33) & (buckets - 1)


cdef class _Blocks:
    """Finds where the base has a text, by a hash table of its blocks with a chain for each bucket."""

    cdef _Text base
    cdef Py_ssize_t buckets
    cdef int* links  # The head of each bucket, and then each block's next. Blocks count from 1.

    cdef int fill(self, _Text base) except -1:
        cdef Py_ssize_t block, bucket, blocks = base.size // _COPY_BYTES_MIN
        self.base, self.buckets = base, 1
        while self.buckets < blocks:
            self.buckets *= 2
        self.links = <int*>PyMem_Calloc(self.buckets + blocks + 1, sizeof(int))
        if self.links == NULL:
            raise MemoryError
        for block in range(blocks, 0, -1):
            bucket = _bucket(base.data + (block - 1) * _COPY_BYTES_MIN, self.buckets)
            self.links[self.buckets + block] = self.links[bucket]
            self.links[bucket] = <int>block
        return 0

    cdef Py_ssize_t longest(self, _Text wanted, Py_ssize_t at, Py_ssize_t* start) noexcept:
        cdef Py_ssize_t length, best = 0, tries = 0
        cdef Py_ssize_t block = self.links[_bucket(wanted.data + at, self.buckets)]
        while block and tries < _CANDIDATES_MAX:
            length = _common(self.base, (block - 1) * _COPY_BYTES_MIN, wanted, at)
            if length > best:
                best, start[0] = length, (block - 1) * _COPY_BYTES_MIN
            block, tries = self.links[self.buckets + block], tries + 1
        return best

    def __dealloc__(self):
        PyMem_Free(self.links)


cdef Py_ssize_t _longest_near(
    _Text base, Py_ssize_t expected, _Text wanted, Py_ssize_t at, Py_ssize_t* start
) noexcept:
    cdef Py_ssize_t place, length, best = 0
    for place in range(expected, min(expected + _NEAR_BYTES, base.size - _COPY_BYTES_MIN + 1)):
        if memcmp(base.data + place, wanted.data + at, _COPY_BYTES_MIN) == 0:
            length = _common(base, place, wanted, at)
            if length > best:
                best, start[0] = length, place
    return best


def make_patch(str base not None, str wanted not None):
    cdef _Text old, new
    cdef _Blocks blocks = None
    cdef Py_ssize_t start = 0, length, end, at, next_start = 0, next_length, far_start = 0, far_length
    old.data = PyUnicode_AsUTF8AndSize(base, &old.size)
    new.data = PyUnicode_AsUTF8AndSize(wanted, &new.size)
    end = length = _common(old, 0, new, 0)
    pieces = []
    while True:
        at, next_length = end, 0
        while at + _COPY_BYTES_MIN <= new.size:
            if at - end < _NEAR_BYTES:
                next_length = _longest_near(old, start + length, new, at, &next_start)
            # In a text that repeats itself a short match may be chance, with a longer one elsewhere.
            if blocks is None and (at - end >= _NEAR_BYTES or len(pieces) > 8):
                blocks = _Blocks()
                blocks.fill(old)
            if blocks is not None:
                far_length = blocks.longest(new, at, &far_start)
                if far_length > next_length:
                    next_start, next_length = far_start, far_length
            if next_length >= _COPY_BYTES_MIN:
                break
            at, next_length = at + 1, 0
        if not next_length:
            at = new.size
        pieces.append(f"{start} {length} {at - end} {PyUnicode_DecodeUTF8(new.data + end, at - end, NULL)}")
        if not next_length:
            return "".join(pieces)
        start, length, end = next_start, next_length, at + next_length


def apply_patch(str base not None, str patch not None):
    cdef bytes old = base.encode(), pieces = patch.encode()
    cdef Py_ssize_t at = 0, space
    parts = []
    while at < len(pieces):
        numbers = []
        for _ in range(3):
            space = pieces.index(b" ", at)
            numbers.append(int(pieces[at:space]))
            at = space + 1
        start, length, size = numbers
        parts += old[start : start + length], pieces[at : at + size]
        at += size
    return b"".join(parts).decode()
