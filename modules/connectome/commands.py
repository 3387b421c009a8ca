"""The command `brain connectome`, which exports, compares and verifies graphs."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

from brain import Refusal
from brain.commands import Commands, Query, open_sql, safe
from brain.modules.connectome import canonical, mapping, traffic
from brain.modules.connectome.diff import RATIOS, Diff
from brain.modules.connectome.graph import Graph
from brain.modules.connectome.links import Links
from brain.modules.connectome.renderings import Format, render
from brain.modules.connectome.senses import add_reads, count_trimmed, sense_queries
from brain.modules.connectome.wiring import QUERIES, QUERY_SECONDS, Wiring

FILE_BYTES_MAX = 256 * 2**20
_DRIFT_SHOWN_MAX = 20

_ABOUT = {
    "diff": (
        "Compare the two, of a brain or from two files. Each edge gets a class: declared_and_observed "
        "(green), declared_never_observed (grey, and no fault), observed_but_undeclared (red), or "
        "changed_sign (orange). The last two are drift. A sign is a policy's verdict, and Brain's own are "
        "all unset, so changed_sign arises only with graphs from other tools."
    ),
    "render": (
        "Check a graph or a diff, and print it in any format. The file may have any order, layout and "
        "Unicode encoding, up to 256 MiB, labels nested 100 deep, and integers of 100,000 digits. What "
        "does not fit the format is refused, and never repaired. In DOT and GraphML, each edge of a diff "
        "has the attribute `class`."
    ),
    "verify": (
        "Check a graph or a diff of schema version 1, 2 or 3, and hash its bytes as they are. The name of "
        "the algorithm is part of those bytes, and a canonical file ends with no newline."
    ),
}


def main(arguments: list[str]) -> int:
    options = _parser().parse(arguments)
    return options.run(options) or 0


def _parser() -> Commands:
    about = "Show what may happen in a brain, what did, and the difference. The brain need not be running."
    parser = Commands("brain connectome", about, "ACTION")

    def action(name: str, run: Any, summary: str, options: str = "data database") -> Any:
        argument = parser.add(
            name, run, summary, options, about=_ABOUT.get(name, ""), since=None, coverage=False
        )
        if options:
            argument(
                "--since",
                metavar="WHEN",
                help="count only from this time (UTC by default), or for this long, as in 24h",
            )
        printed = parser.parsers[name].add_mutually_exclusive_group().add_argument
        printed("--format", choices=get_args(Format), default="json", help="(default: json)")
        printed("--json", action="store_true", help="the same as --format json")
        printed("--hash", action="store_true", help="print only the hash of the JSON")
        if name in ("diff", "render"):
            printed("--coverage", action="store_true", help="print only a diff's counts and ratios")
        argument("--algorithm", choices=canonical.ALGORITHMS, help="the digest (default: sha256)")
        argument("-o", "--output", metavar="FILE", help="write to this file")
        return argument

    action("declared", _declared, "print what can happen")
    argument = action("observed", _observed, "print what did happen")
    argument("--sidecar", metavar="FILE", help="write the weights to this file")
    argument = action("diff", _diff, "compare the two, of a brain or from two files")
    argument("files", nargs="*", metavar="FILE", help="a declared and an observed graph")
    argument("--window", metavar="JSON", help="an object to record as the window; needed with files")
    argument("--fail-on-drift", action="store_true", help="exit with 1 if something undeclared was observed")
    argument = action("render", _render, "check a graph or a diff, and print it in any format", "")
    argument("file", help="or - for standard input")
    argument("--sidecar", metavar="FILE", help="read weights from this file, for Mermaid")

    argument = parser.add(
        "verify",
        _verify,
        "check a graph or a diff, and hash its bytes as they are",
        "",
        about=_ABOUT["verify"],
    )
    argument("file", help="or - for standard input")
    argument("hash", nargs="?", help="fail unless it has this hash")
    return parser


def read_links(query: Query, since: str = traffic.EVER) -> Links:
    # Traffic is read first, so that the neurons and connections which it needed are there.
    flows = list(map(traffic.Flow._make, query(*traffic.flows_query(since), timeout=QUERY_SECONDS)))
    wiring = Wiring.of(*(query(each, timeout=QUERY_SECONDS) for each in QUERIES))
    own = traffic.own_connections(query(traffic.OWN_CONNECTIONS, timeout=QUERY_SECONDS), wiring)
    if any(flow.is_cut for flow in flows):
        _remark(
            "Some weights are too low: trimmed entries lie on both sides of --since. The edges are exact."
        )
    links = Links(wiring, flows, own, since)
    add_reads(links, [query(*each, timeout=QUERY_SECONDS) for each in sense_queries(wiring, since)])
    if trimmed := count_trimmed(links, flows):
        _remark(f"The read edges leave out {trimmed:,} trimmed stimuli, whose senses are no longer known.")
    return links


def _read_brain(options: argparse.Namespace) -> tuple[Links, dict[str, str]]:
    now = datetime.now(UTC)
    since = traffic.window_start(options.since, now)
    with open_sql(options.data, options.database) as query:
        return read_links(query, since), traffic.window_of(since, now)


def _declared(options: argparse.Namespace) -> None:
    _show(mapping.declared(_read_brain(options)[0]), options)


def _observed(options: argparse.Namespace) -> None:
    graph = mapping.observed(_read_brain(options)[0])
    if options.sidecar:
        _write(graph.sidecar(), options.sidecar)
    _show(graph, options)


def _diff(options: argparse.Namespace) -> int:
    if not options.files:
        links, window = _read_brain(options)
        graphs = [mapping.declared(links), mapping.observed(links)]
    elif len(options.files) != 2:
        raise Refusal("invalid", "Give two files, the declared graph and then the observed one, or none.")
    elif options.since or options.data or options.database:
        raise Refusal("invalid", "--since, --data and --database are for a brain, and not for files.")
    else:
        graphs = []
        for path in options.files:
            with _about(path):
                graphs.append(Graph.load(canonical.parse(_read(path))))
        if options.window is None:
            raise Refusal(
                "invalid", "A diff of files needs a window.", fix="Add --window '{}' if you have none."
            )
    if options.window is not None:
        with _about("--window"):
            window = canonical.parse(options.window)
    diff = Diff.of(graphs[0], graphs[1], window)
    _show(diff, options)
    if not (options.fail_on_drift and (drift := diff.drift)):
        return 0
    _remark(f"error: {len(drift):,} {'edge has' if len(drift) == 1 else 'edges have'} drifted.")
    for name, entry in drift[:_DRIFT_SHOWN_MAX]:
        _remark(f"{name}: {entry['kind']} from {entry['from']} to {entry['to']}")
    return 1


def _render(options: argparse.Namespace) -> None:
    with _about(options.file):
        subject, algorithm = _load(_read(options.file))
    if options.sidecar:
        if isinstance(subject, Diff):
            raise Refusal("invalid", f"{options.file} is a diff, which has no weights.")
        with _about(options.sidecar):
            subject = subject.with_sidecar(canonical.parse(_read(options.sidecar)))
    options.algorithm = options.algorithm or algorithm
    _show(subject, options)


def _verify(options: argparse.Namespace) -> None:
    with _about(options.file):
        subject, algorithm = _load(data := _read(options.file))
    found, fix = canonical.digest(data, algorithm), None
    if canonical.parse(data)["schema_version"] == canonical.SCHEMA_VERSION and data != subject.encode(
        algorithm
    ):
        fix = "Its bytes are not canonical, as after an editor has saved it. `render` makes them so."
    if options.hash is not None and options.hash.strip().lower() != found:
        raise Refusal(
            "conflict", f"The {algorithm} of {options.file} is {found}, not {options.hash}.", fix=fix
        )
    if fix:
        _remark(fix)
    print(found)


def _load(data: bytes) -> tuple[Graph | Diff, str]:
    document = canonical.parse(data)
    is_diff = isinstance(document, dict) and "classes" in document
    return (Diff if is_diff else Graph).load(document), canonical.algorithm_of(document)


def _show(subject: Graph | Diff, options: argparse.Namespace) -> None:
    algorithm = options.algorithm or canonical.ALGORITHMS[0]
    if options.hash:
        data = f"{canonical.digest(subject.encode(algorithm), algorithm)}\n".encode()
    elif options.coverage:
        data = _coverage(subject).encode()
    else:
        data = render(subject, options.format, algorithm)
    if options.output not in (None, "-"):
        _write(data, options.output)
    elif sys.stdout.isatty():
        print("\n".join(map(safe, data.decode().removesuffix("\n").split("\n"))))
    else:
        print(data.decode(), end="", flush=True)


def _coverage(diff: Graph | Diff) -> str:
    if not isinstance(diff, Diff):
        raise Refusal("invalid", "Only a diff has coverage, and this is a graph.")
    lines = [f"{name:<25}{len(entries)}" for name, entries in diff.classes.items()]
    for name, counts in RATIOS.items():
        part, whole = (diff.coverage[count] for count in counts)
        lines.append(f"{name:<25}{part} of {whole}, {f'{part / whole:.0%}' if whole else 'undefined'}")
    return "".join(f"{line}\n" for line in lines)


def _read(path: str) -> bytes:
    try:
        with sys.stdin.buffer if path == "-" else open(path, "rb") as file:
            data = file.read(FILE_BYTES_MAX + 1)
    except OSError as error:
        raise Refusal("invalid", f"It cannot be read: {error.strerror}.") from None
    if len(data) > FILE_BYTES_MAX:
        raise Refusal("limit", f"It is over the limit of {FILE_BYTES_MAX // 2**20} MiB.")
    return data


def _write(data: bytes, path: str) -> None:
    try:
        Path(path).write_bytes(data)
    except OSError as error:
        raise Refusal("invalid", f"{path} cannot be written: {error.strerror}.") from None


@contextmanager
def _about(source: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise refusal.at(source) from None


def _remark(text: str) -> None:
    print(safe(text), file=sys.stderr)
