"""The command line's grammar. Each command names its function as "file:function", imported when it is run."""

from __future__ import annotations

import argparse
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import Any

from brain._client.arguments import Commands
from brain._client.terminal import safe
from brain.contracts.core.errors import BrainError, Pending, Refusal
from brain.files.options import add_file_options

# These names were once free for modules, so a module's command of the same name wins.
_YIELDING = ("replay", "state", "why")
_TIME_HELP = "such as 2030-01-31T12:00Z"
_BODY_HELP = "its fields as JSON, or - to read that from standard input (default: {})"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Stored text may hold what the locale cannot spell.
    parser = _parser()
    try:
        if arguments and not arguments[0].startswith("-") and not _is_ours(arguments[0], parser):
            from brain._cli.module_commands import run_module_command

            code = run_module_command(arguments[0], arguments[1:], parser.parsers)
        elif not arguments or arguments[0] in ("-h", "--help"):
            from brain._cli.module_commands import describe_module_commands

            parser.epilog = describe_module_commands()
            parser.print_help()
            code = 0
        else:
            options = parser.parse(arguments)
            code = pkgutil.resolve_name(f"brain._cli.{options.run}")(options) or 0
        sys.stdout.flush()
        return code
    except Pending as pending:
        return _fail(
            f"The request is stored and not yet answered. Follow it: brain trace {pending.request_id}"
        )
    except Refusal as refusal:
        return _fail(f"{refusal.reason} [{refusal.code}]" + (f"\n{refusal.fix}" if refusal.fix else ""))
    except BrainError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _is_ours(command: str, parser: Commands) -> bool:
    if command in _YIELDING:
        from brain._cli.module_commands import is_users_command

        return not is_users_command(command)
    return command in parser.parsers


def _fail(message: str) -> int:
    print("error:", "\n".join(map(safe, message.split("\n"))), file=sys.stderr)
    return 1


def _duration(text: str) -> float:
    from brain.contracts.core.measures import seconds

    try:
        return seconds(text, "it")
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version

        print("brain", version("durable-brain"))
        parser.exit()


def _parser() -> Commands:
    about = "Durable neurons on Ray, with journals in SQL. New here? Run `brain demo`."
    parser = Commands("brain", about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    command = parser.add

    argument = command("demo", "demo.command:run", "watch a brain lose an actor and no reading", "")
    argument("--watch", action="store_true", help="then stay up, and print the console's link")

    argument = command("new", "new:run", "start a project with a package, a web app and tests", "")
    argument("name", help="the folder to create, which also names the module")

    argument = command("up", "up:run", "run a brain until Ctrl-C", "data")
    argument("modules", nargs="*", metavar="MODULE", help="a file, an import name or a built-in module")
    argument(
        "--database",
        metavar="URL",
        help="a SQLite file or postgresql://... (default: brain.db in the data folder)",
    )
    argument(
        "--ray",
        metavar="ADDRESS",
        help="join this Ray cluster, as HOST:PORT or auto, instead of starting one",
    )
    argument(
        "--reload", action="store_true", help="load the new code when a module's file or brain.toml is saved"
    )
    argument(
        "--standby",
        action="store_true",
        help="join the brain that runs on this data folder, and take over when it stops",
    )
    argument("--port", type=int, help="the gateway's port on loopback; 0 picks a free one (default: 7411)")
    argument(
        "--udp", metavar="[HOST:]PORT", help="listen for sensor frames, on loopback unless a host is given"
    )
    argument(
        "--placement", choices=["auto", "shared", "own"], help="where to run neurons whose placement is Auto"
    )
    argument("--log-level", metavar="LEVEL", help="debug, info, warning or error (default: info)")
    argument("--log-format", metavar="FORMAT", help="text or json (default: text)")

    for name, summary in (
        ("send", "send a synapse to a neuron"),
        ("ask", "send a request and print its reply"),
        ("call", "call a capability and print its result"),
    ):
        argument = command(
            name, "send.commands:send" if name == "send" else "send.commands:ask_or_call", summary
        )
        argument("neuron", help="its id, as type/name")
        if name == "call":
            argument("method", help="the capability's name")
        else:
            argument("alias", help="the synapse's alias")
        argument("body", nargs="?", help=_BODY_HELP)
        argument("--idempotency-key", metavar="KEY", help="a repeat with this key does nothing more")
        about = "how long to wait (default: 60s)"
        argument("--timeout", type=_duration, default=60.0, metavar="DURATION", help=about)
        if name == "send":
            argument(
                "--file",
                help="send each row of this CSV or JSON Lines file, or of - for standard input; "
                "the neuron's name may hold {column}, and a second run sends only what is missing",
            )
            about = "let names from the file that differ only in case be different neurons"
            argument("--exact-names", action="store_true", help=about)
            parser.parsers[name].set_defaults(file_options=["exact_names", *add_file_options(argument)])

    argument = command("emit", "send.commands:emit", "emit a fact, for connections to route", "data")
    argument("alias", help="the synapse's alias")
    argument("body", nargs="?", help=_BODY_HELP)

    argument = command("connect", "connect:connect", "route what one neuron emits to another")
    argument("source", help="type/name, or type/* for all of a type")
    argument("alias", help="the synapse to route")
    argument("target", help="type/name; the name may hold {name}, {body.field} or {output.field}")
    argument("--transform", help="a registered function, or a mapping such as 'to:ui.note{text=reason}'")
    argument("--connection-id", metavar="ID", help="its name (default: made from its ends)")
    argument("--expires-at", metavar="TIME", help="when it ends, such as 2030-01-01T12:00:00Z")
    argument("--intent", help="why it exists")
    argument(
        "--start", choices=["now", "earliest"], default="now", help="earliest first delivers what is retained"
    )

    argument = command("disconnect", "connect:disconnect", "remove a connection")
    argument(
        "connection_id", nargs="+", help="its id, or the source, alias and target that it was named after"
    )

    argument = command("journal", "journal:journal", "print a neuron's journal")
    argument("neuron", help="its id, as type/name")
    argument("--direction", choices=["incoming", "outgoing"], default="outgoing", help="(default: outgoing)")
    argument("--alias", action="append", default=[], help="only this synapse; may be repeated")
    argument("--after", type=int, default=0, metavar="SEQUENCE", help="start after this entry")
    argument("--before", type=int, metavar="SEQUENCE", help="stop before this entry")
    argument("--since", metavar="TIME", help=f"start at this time, {_TIME_HELP}")
    argument("--until", metavar="TIME", help="stop before this time")
    argument(
        "--contains", metavar="TEXT", help="only entries with this in their body or error, in either case"
    )
    argument("--limit", type=int, help="stop after this many entries")
    argument("-f", "--follow", action="store_true", help="go on with live entries")

    argument = command("state", "neurons:state", "print a neuron's state, as it is or as it was")
    argument("neuron", help="its id, as type/name")
    argument("--at", metavar="TIME", help=f"a time {_TIME_HELP}, or the sequence of an incoming entry")

    argument = command(
        "replay",
        "replay.command:run",
        "run retained input through this folder's code, and show what differs",
        "data database json",
        about="Run retained input through this folder's code, and show what differs. It sends nothing. "
        "The exit code is 0 only if nothing differs.",
    )
    argument("neuron", help="its id, or a type for all its neurons; db.execution checks Executions under way")
    argument(
        "modules", nargs="*", metavar="MODULE", help="(default: those in brain.toml, or of the last start)"
    )
    argument("--since", metavar="TIME", help=f"begin with the state at this time, {_TIME_HELP}")
    argument(
        "--overrides", metavar="FILE:NAME", help="a dict of stand-ins for resources, as a Simulation takes"
    )
    argument(
        "--pdb",
        nargs="?",
        const="",
        metavar="ENTRY",
        help="debug this sequence or dead letter (default: the last dead letter, or the first difference)",
    )
    argument("--apply", action="store_true", help="give the paused neuron the state that the replay comes to")

    argument = command("why", "trace:why", "show the chain of causes of one synapse")
    argument("what", metavar="ID", help="a synapse's id from a view or a dead letter, or a neuron's id")
    argument("sequence", nargs="?", type=int, help="with a neuron: the number of its incoming entry")

    argument = command("trace", "trace:run", "show a flow as a tree of causes and effects")
    argument("correlation_id", help="from a journal, or the id that `brain send` printed")

    argument = command(
        "sql", "sql:sql", "run a read-only query, with the brain running or not", "data json database"
    )
    argument(
        "query", help="over views such as neurons, incoming and outgoing; - reads it from standard input"
    )
    argument("--csv", action="store_true", help="print CSV with a header, safe to open in a spreadsheet")
    argument(
        "--parquet",
        metavar="FILE",
        help="write a Parquet file of any size, which needs the extra arrow, and room beside the file for "
        "the uncompressed rows; it appears whole or not at all, only you can read it, and it overwrites "
        "only a Parquet file; with BRAIN_URL alone, the gateway's limits apply",
    )
    argument(
        "--timeout",
        type=_duration,
        metavar="DURATION",
        help="the time limit (default: 10s, or none when --parquet reads the database itself)",
    )

    command("status", "status:run", "show actors, neurons, backlog and counters")

    argument = command(
        "dead-letters",
        "dead_letters:dead_letters",
        "list, redrive or discard the deliveries that were given up",
    )
    argument(
        "action", nargs="?", choices=["list", "redrive", "discard"], default="list", help="(default: list)"
    )
    argument(
        "deliveries",
        nargs="*",
        metavar="DELIVERY",
        help="an id from the list; `list` then shows its traceback",
    )
    argument(
        "--all", action="store_true", help="every dead letter, or with --target all of one neuron or type"
    )
    argument("--target", metavar="NEURON", help="only those for this type or type/name")
    argument("--force", action="store_true", help="redrive even if a neuron was told of the failure")

    for name, summary in (
        ("pause", "stop a neuron's turns; its input waits"),
        ("resume", "let a paused or parked neuron go on"),
        ("delete", "erase a neuron's state, collections, alarms and journals"),
    ):
        argument = command(name, "neurons:change", summary, "data", verb=name)
        argument("neuron", help="its id, as type/name")
    argument("--yes", action="store_true", help="do not ask first")

    argument = command("users", "users:users", "list, add and remove members, and change their roles")
    argument(
        "action",
        nargs="?",
        choices=["list", "add", "role", "link", "remove"],
        default="list",
        help="link makes a one-time link for choosing a password (default: list)",
    )
    argument("username", nargs="?")
    argument("role", nargs="?", help="viewer, builder, admin or owner (default for add: viewer)")
    argument("--yes", action="store_true", help="remove without asking first")

    argument = command("tokens", "users:tokens", "list, create and revoke access tokens")
    argument(
        "action", nargs="?", choices=["list", "create", "revoke"], default="list", help="(default: list)"
    )
    argument("name", nargs="?", help="a new token's name, or the id of the one to revoke")
    argument(
        "--scope", action="append", choices=["decide"], default=[], help="let it approve, and manage members"
    )
    argument("--expires-in", type=_duration, metavar="DURATION", help="such as 90d (default: never)")
    argument("--user", metavar="USERNAME", help="whose it is, if not yours")

    argument = command("manifest", "manifest:manifest", "print each module's contracts and their schemas")
    argument("modules", nargs="*", metavar="MODULE", help="read these files instead of asking a brain")

    argument = command("capabilities", "manifest:capabilities", "search what can be sent, asked and called")
    argument("intent", nargs="*", help="a few plain words (default: list everything)")
    argument("--limit", type=int, help="show at most this many (default: 8 for a search)")

    argument = command("topology", "topology:topology", "list the neurons and their connections")
    argument("type", nargs="?", help="only this neuron type")

    argument = command("tally", "journal:tally", "count a journal's entries by alias, trimmed ones too")
    argument("neuron", help="its id, as type/name")
    argument("--direction", choices=["incoming", "outgoing"], default="outgoing", help="(default: outgoing)")

    argument = command(
        "contracts",
        "contracts:run",
        "save a snapshot of contracts, or check for breaks",
        "",
        about="Save a snapshot of contracts, or check for breaks, with no running brain. The check passes a "
        "new contract, a new field or argument with a default, a changed class name or docstring, and any "
        "change to a schema whose version @upgrades has raised. Any other change to a field of a synapse, "
        "state, collection or capability fails. So does removing an alias, handler, emit or capability, "
        "changing a reply, scope or default instance, or raising a least role. `save` refuses those "
        "changes too.",
    )
    argument("action", choices=["check", "save"])
    argument("modules", nargs="*", metavar="MODULE", help="(default: those in brain.toml)")
    argument("--snapshot", default="contracts.json", metavar="FILE", help="(default: contracts.json)")
    argument("--force", action="store_true", help="save in spite of breaking changes")
    argument("--built-in", action="store_true", help="cover Brain's own contracts")

    for name, summary, place, about in (
        ("backup", "write the whole brain to a file, and its key beside it", "file", "the file to create"),
        (
            "copy",
            "move a stopped brain to another database",
            "target",
            "an empty postgresql://... or SQLite file",
        ),
        ("restore", "put a stopped brain back to a backup", "file", "from `brain backup`"),
    ):
        argument = command(name, f"backup:{name}", summary, "data")
        argument(place, help=about)
        argument("--database", metavar="URL", help="the brain's database, if no data folder names it")
    argument("--replace", action="store_true", help="give up what the database holds")
    argument("--revoke-credentials", action="store_true", help="end every token, cookie, link and password")
    argument("--without-key", action="store_true", help="give up the protected texts whose key is lost")
    return parser
