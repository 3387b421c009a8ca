# A frame's readings as the objects that a device's neuron hands on. In Python this is a quarter of a turn.

from cpython.datetime cimport import_datetime, timedelta_new
from cpython.object cimport PyObject, PyObject_GenericSetAttr, PyTypeObject
from cpython.type cimport PyType_GenericAlloc

from datetime import UTC, datetime

import_datetime()

cdef object _EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


cpdef build_model(model, dict fields, set names):
    made = PyType_GenericAlloc(<type>model, 0)
    PyObject_GenericSetAttr(made, "__dict__", fields)
    PyObject_GenericSetAttr(made, "__pydantic_fields_set__", names)
    PyObject_GenericSetAttr(made, "__pydantic_extra__", None)
    PyObject_GenericSetAttr(made, "__pydantic_private__", None)
    return made


cdef object _to_time(int64_t unix_ms):
    return _EPOCH + timedelta_new(unix_ms // 86_400_000, unix_ms // 1000 % 86_400, unix_ms % 1000 * 1000)


def build_readings(Frame frame not None, scale, describe, model, set names not None, row):
    cdef list readings = [], rows = []
    cdef dict fields
    cdef double factor, offset
    node, sensed_at = frame.node, _to_time(frame.sensed_ms)
    for (sensor, letter, token, n, note, carried_ms), carried in zip(frame.readings, frame.carried):
        blank, state, unit, factor, offset = describe(sensor, letter, token)
        sent = n / scale
        value = sent * factor + offset
        fields = (<dict?>blank).copy()
        fields["value"] = value
        if not carried:
            fields["carried"], fields["carried_at"] = False, _to_time(carried_ms)
        if note is not None:
            fields["note"] = note
        readings.append(build_model(model, fields, names))
        cells = ((sensor, sensed_at, value, unit, carried, node, state, token, sent),)
        rows.append((<PyTypeObject*>tuple).tp_new(row, <PyObject*>cells, NULL))
    return sensed_at, readings, rows
