"""`brain connect` and `disconnect`."""

from __future__ import annotations

import shlex
import sys
from argparse import Namespace

from brain._client.blocking import Brain
from brain._client.terminal import print_json, safe


def connect(options: Namespace) -> None:
    details = {
        name: getattr(options, name)
        for name in ("transform", "connection_id", "expires_at", "intent", "start")
    }
    with Brain(options.data) as brain:
        connected = brain.connect(options.source, options.alias, options.target, **details)
    if options.json:
        print_json(connected.model_dump(mode="json"))
    else:
        print("connected", safe(shlex.quote(connected.connection_id)))
        for warning in connected.warnings:
            print("warning:", safe(warning), file=sys.stderr)


def disconnect(options: Namespace) -> None:
    connection_id = " ".join(options.connection_id)
    with Brain(options.data) as brain:
        removed = brain.disconnect(connection_id)
    if options.json:
        print_json({"connection_id": connection_id, "removed": removed})
    elif removed:
        print("disconnected", safe(shlex.quote(connection_id)))
    else:
        print("There was no such connection. List them: brain sql 'select * from connections'")
