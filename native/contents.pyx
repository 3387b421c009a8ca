# cython: language_level=3, auto_pickle=False
"""contents.pyi documents the interface."""

from cpython.dict cimport PyDict_Next
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject

from dataclasses import fields

cdef extern from "Python.h":
    object PyObject_GenericGetDict(object, void *)

cpdef enum:
    IMMUTABLE, MODEL, DATACLASS, MAPPING, COLLECTION, UNKNOWN

cdef enum:
    _PARTS_MAX = 10_000_000
    _DICT = 10
    _LIST = 11
    _BARE_MODEL = 12  # With neither extra fields nor private attributes.


cdef list _parts(value, int kind):
    cdef list parts = []
    if kind == _DICT or kind == MAPPING:
        for key, each in value.items():
            parts.append(key)
            parts.append(each)
    elif kind == _LIST or kind == COLLECTION:
        parts.extend(value)
    elif kind == DATACLASS:
        parts.extend([getattr(value, field.name, None) for field in fields(value)])
        parts.append(getattr(value, "__dict__", None))
    else:
        parts.append(PyObject_GenericGetDict(value, NULL))
        if kind == MODEL:
            parts.append(getattr(value, "__pydantic_extra__", None))
            parts.append(getattr(value, "__pydantic_private__", None))
    return parts


cdef class Contents:
    # The parts of all holders, one after the other. Keeping them alive keeps their addresses apart.
    cdef list _parts, _holders, _ends
    cdef bytearray _kinds
    cdef bint _is_known

    def __init__(self, value, kind_of):
        cdef dict kinds = {dict: _DICT, list: _LIST}
        cdef Py_ssize_t place = 0
        cdef int kind
        self._parts, self._holders, self._ends, self._kinds = [value], [], [], bytearray()
        while place < len(self._parts):
            value = self._parts[place]
            place += 1
            if type(value) not in kinds:
                kinds[type(value)] = kind_of(type(value))
            kind = kinds[type(value)]
            if kind == UNKNOWN or len(self._parts) > _PARTS_MAX:  # A validator may have made a circle.
                return
            if kind == MODEL and _parts(value, MODEL)[1:] == [None, None]:
                kind = _BARE_MODEL
            if kind != IMMUTABLE:
                self._parts += _parts(value, kind)
                self._holders.append(value)
                self._kinds.append(kind)
                self._ends.append(len(self._parts))
        self._is_known = True

    def are_the_same(self):
        cdef list noted = self._parts, parts
        cdef Py_ssize_t holder, at = 1, end, position
        cdef PyObject *key
        cdef PyObject *each
        cdef int kind
        if not self._is_known:
            return False
        for holder in range(len(self._holders)):
            value, kind, end = self._holders[holder], self._kinds[holder], self._ends[holder]
            if kind == _BARE_MODEL:
                if PyObject_GenericGetDict(value, NULL) is not noted[at]:
                    return False
            elif kind == _DICT:
                if 2 * len(<dict>value) != end - at:
                    return False
                position = 0
                while PyDict_Next(value, &position, &key, &each):
                    if key != PyList_GET_ITEM(noted, at) or each != PyList_GET_ITEM(noted, at + 1):
                        return False
                    at += 2
            else:
                parts = value if kind == _LIST else _parts(value, kind)
                if len(parts) != end - at:
                    return False
                for position in range(len(parts)):
                    if PyList_GET_ITEM(parts, position) != PyList_GET_ITEM(noted, at + position):
                        return False
            at = end
        return True
