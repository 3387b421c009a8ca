# cython: language_level=3, auto_pickle=False
"""The loops that each row of a module's table goes through. rows.pyi documents the interface."""

from cpython.datetime cimport datetime, import_datetime
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.math cimport fabs

from datetime import UTC

import_datetime()

cdef double _REAL_MAX = 1e290
REAL_MAX = _REAL_MAX


cdef inline void _write(char *text, int digits, int number, char after) noexcept:
    text[digits] = after
    while digits:
        digits -= 1
        text[digits] = 48 + number % 10
        number //= 10


cdef str _utc_text(datetime at):
    cdef char[24] text
    _write(text, 4, at.year, b"-")
    _write(text + 5, 2, at.month, b"-")
    _write(text + 8, 2, at.day, b"T")
    _write(text + 11, 2, at.hour, b":")
    _write(text + 14, 2, at.minute, b":")
    _write(text + 17, 2, at.second, b".")
    _write(text + 20, 3, at.microsecond // 1000, b"Z")
    return text[:24].decode("ascii")


cdef inline void _put(tuple made, Py_ssize_t place, value):
    Py_INCREF(value)
    PyTuple_SET_ITEM(made, place, value)


cdef tuple _picked(tuple row, tuple places):
    cdef tuple made = PyTuple_New(len(places))
    cdef Py_ssize_t column
    for column in range(len(places)):
        _put(made, column, row[<Py_ssize_t>places[column]])
    return made


def split_rows(list rows, tuple label_places, tuple value_places, tuple value_types, checked_labels):
    cdef list labels = [], values = []
    cdef tuple picked
    cdef Py_ssize_t column
    moment = text = None
    for row in rows:
        if not isinstance(row, tuple):
            return None
        picked = PyTuple_New(len(value_places))
        for column in range(len(value_places)):
            value = (<tuple>row)[<Py_ssize_t>value_places[column]]
            wanted, is_optional = <tuple>value_types[column]
            if value is None and is_optional:
                pass
            elif type(value) is not wanted or wanted is str:
                return None
            elif wanted is float and not fabs(value) <= _REAL_MAX:
                return None
            elif wanted is int and not -(2**63) <= value < 2**63:
                return None
            elif type(value) is datetime:
                if value is not moment:
                    if value.tzinfo is not UTC:
                        return None
                    moment, text = value, _utc_text(value)
                value = text
            _put(picked, column, value)
        values.append(picked)
        labels.append(checked_labels(_picked(<tuple>row, label_places)))
    return labels, values


def join_rows(source, long long first_number, list label_ids, list sequences, list values):
    cdef list rows = []
    cdef tuple own, row
    cdef Py_ssize_t place, column
    earliest = latest = time = None
    for place in range(len(values)):
        own = values[place]
        row = PyTuple_New(4 + len(own))
        _put(row, 0, source)
        _put(row, 1, first_number + place)
        _put(row, 2, label_ids[place])
        _put(row, 3, sequences[place])
        for column in range(len(own)):
            _put(row, 4 + column, own[column])
        rows.append(row)
        if own[0] is not time:
            time = own[0]
            earliest = time if earliest is None else min(earliest, time)
            latest = time if latest is None else max(latest, time)
    return rows, earliest, latest


def flatten(rows, Py_ssize_t count):
    cdef list groups = [], group
    cdef Py_ssize_t first, place
    null = float("nan")
    for first in range(0, len(rows) - count + 1, count):
        group = []
        for place in range(first, first + count):
            group.extend(rows[place])
        for place in range(len(group)):
            if group[place] is None:
                group[place] = null
        groups.append(group)
    return groups


def sum_by_hour(list label_ids, list values, list reals):
    cdef dict hours = {}, of_hour = None
    cdef list figures, all_figures = []
    cdef tuple row
    cdef Py_ssize_t place, at, real
    cdef double number
    time = hour = start = None
    for place in range(len(values)):
        row, label = values[place], label_ids[place]
        if row[0] is not time:
            time = row[0]
            if start is None or not (<str>time).startswith(start):
                start = time[:13]
                hour = f"{start}:00:00.000Z"
                of_hour = hours.setdefault(hour, {})
        figures = of_hour.get(label)
        if figures is None:
            figures = of_hour[label] = [hour, label, 0, time] + [0, None, None, None] * len(reals)
            all_figures.append(figures)
        figures[2] += 1
        if time > figures[3]:
            figures[3] = time
        at = 4
        for real in reals:
            value = row[real]
            if value is not None:
                number = value
                if figures[at + 1] is None:
                    figures[at + 1] = figures[at + 2] = figures[at + 3] = value
                else:
                    if number < <double>figures[at + 1]:
                        figures[at + 1] = value
                    elif number > <double>figures[at + 2]:
                        figures[at + 2] = value
                    figures[at + 3] = <double>figures[at + 3] + number
                figures[at] += 1
            at += 4
    return all_figures
