# cython: language_level=3, auto_pickle=False
"""The loops that each row of a module's table goes through. rows.pyi documents the interface."""

from cpython.datetime cimport datetime, import_datetime
from libc.math cimport fabs
from libc.stdio cimport snprintf

from datetime import UTC

import_datetime()

cdef double _REAL_MAX = 1e290
REAL_MAX = _REAL_MAX


cdef str _utc_text(datetime at):
    cdef char[32] text
    cdef int size = snprintf(
        text, sizeof(text), "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ",
        at.year, at.month, at.day, at.hour, at.minute, at.second, at.microsecond // 1000,
    )
    return text[:size].decode("ascii")


def split_rows(list rows, tuple label_places, tuple value_places, tuple value_types, checked_labels):
    cdef list labels = [], values = [], picked
    cdef Py_ssize_t column
    moment = text = None
    for row in rows:
        if not isinstance(row, tuple):
            return None
        picked = []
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
            elif wanted is datetime:
                if value is not moment:
                    if value.tzinfo is not UTC:
                        return None
                    moment, text = value, _utc_text(value)
                value = text
            picked.append(value)
        values.append(tuple(picked))
        labels.append(checked_labels(tuple([(<tuple>row)[<Py_ssize_t>place] for place in label_places])))
    return labels, values


def join_rows(source, long long first_number, list label_ids, list sequences, list values):
    cdef Py_ssize_t place
    return [
        (source, first_number + place, label_ids[place], sequences[place]) + <tuple?>values[place]
        for place in range(len(values))
    ]


def sum_by_hour(list label_ids, list values, list reals):
    cdef dict hours = {}, of_hour = None
    cdef list figures, all_figures = []
    cdef tuple row
    cdef Py_ssize_t place, at
    time = hour = None
    for place in range(len(values)):
        row, label = values[place], label_ids[place]
        if row[0] is not time:
            time = row[0]
            hour = f"{time[:13]}:00:00.000Z"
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
                if not figures[at]:
                    figures[at + 1] = figures[at + 2] = figures[at + 3] = value
                else:
                    figures[at + 1] = min(figures[at + 1], value)
                    figures[at + 2] = max(figures[at + 2], value)
                    figures[at + 3] += value
                figures[at] += 1
            at += 4
    return all_figures
