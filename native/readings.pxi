# A frame's readings as the objects that a device's neuron hands on. In Python this is a quarter of a turn.

from cpython.object cimport PyObject_GenericSetAttr


def build_model(model, dict fields not None, set names not None):
    made = object.__new__(model)
    PyObject_GenericSetAttr(made, "__dict__", fields)
    PyObject_GenericSetAttr(made, "__pydantic_fields_set__", names)
    PyObject_GenericSetAttr(made, "__pydantic_extra__", None)
    PyObject_GenericSetAttr(made, "__pydantic_private__", None)
    return made


def build_readings(Frame frame not None, scale, describe, to_time, model, set names not None, row):
    cdef list readings = [], rows = []
    node, sensed_at = frame.node, to_time(frame.sensed_ms)
    for (sensor, letter, token, n, note, carried_ms), carried in zip(frame.readings, frame.carried):
        state, unit, factor, offset = describe(sensor, letter, token)
        sent = n / scale
        value = sent * factor + offset
        fields = {
            "sensor": sensor,
            "state": state,
            "value": value,
            "unit": unit,
            "token": token,
            "carried": carried,
            "carried_at": None if carried else to_time(carried_ms),
            "note": note,
        }
        readings.append(build_model(model, fields, names))
        rows.append(tuple.__new__(row, (sensor, sensed_at, value, unit, carried, node, state, token, sent)))
    return sensed_at, readings, rows
