"""The public surface, read from the code and written as the pages of docs/reference.

The pages are its snapshot too. After a deliberate change: python tests/support/surface.py
"""

import argparse
import ast
import importlib
import inspect
import json
import pkgutil
import re
import sys
import textwrap
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin
from unittest.mock import patch

from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from stubs import STUB, blocking_stub

import brain
from brain import Bytes, Module, Neuron, Seconds, Synapse
from brain._cli.main import _parser
from brain._console.pages import ASSETS
from brain._console.routes import build_routers
from brain._gateway.http.applications import build_applications
from brain._gateway.http.events import EventStreams
from brain._gateway.http.metrics import Metrics
from brain._gateway.mcp import tools
from brain._runtime.settings import Settings
from brain.contracts.core.synapse import reply_type
from brain.kernel.catalog.loading import Source, built_ins, load
from brain.kernel.store.views import public_views
from brain.native import codec
from brain.testing import Simulation

FOLDER = Path(__file__).parents[2] / "docs/reference"
_NOTICE = "<!-- Generated from the code by tests/support/surface.py. -->"
_LINE_MAX = 116
_SPECIAL_METHODS = ("__init_subclass__", "__new__", "__call__")
# Attributes that only Brain reads, which no release promises.
_INTERNAL = {
    "Commands.parsers",
    "Resource.opener",
    "Retry.after_seconds",
    "Table.backfill",
    "Table.definition",
}
_UNITS = {
    "Seconds": {"d": 86400, "h": 3600, "m": 60, "s": 1},
    "Bytes": {"GiB": 2**30, "MiB": 2**20, "KiB": 2**10},
}


def built_in_modules():
    return [each.module for each in load([Source(name, None) for name, _ in sorted(built_ins().values())])]


def pages():
    modules = built_in_modules()
    with Simulation(*(module.name for module in modules)) as simulation:
        parts = {
            "python": _python(),
            "contracts": _contracts(),
            "commands": _commands(modules),
            "settings": _settings(modules),
            "routes": _routes(simulation, modules),
            "views": _views(simulation, modules),
            "metrics": _metrics(simulation),
            "console": _console(),
        }
        return {FOLDER / f"{name}.md": "\n\n".join([_NOTICE, *text]) + "\n" for name, text in parts.items()}


def _table(header, rows):
    lines = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _ticked(names):
    return ", ".join(f"`{name}`" for name in names)


def _gist(text):
    return " ".join(inspect.cleandoc(text or "").partition("\n\n")[0].split())


def _unwrapped(text):
    return " ".join(text.split())


def _details(value):
    """Its own docstring after the first paragraph, which is for readers of the code."""
    return inspect.cleandoc(value.__doc__ or "").partition("\n\n")[2]


def _with_all(package):
    """Whatever has no `__all__` is private."""
    root = Path(brain.__file__).parent
    for file in sorted(
        (root / package).rglob("*.py"), key=lambda file: (file.parent, file.stem != "__init__", file)
    ):
        if re.search(r"^__all__\b", file.read_text(), re.MULTILINE):
            parts = file.relative_to(root.parent).with_suffix("").parts
            yield importlib.import_module(".".join(parts).removesuffix(".__init__"))


def _python():
    yield "# Python names"
    yield "These and the [contracts](contracts.md) are the Python API. Any other name is private."
    ours = [
        importlib.import_module(f"brain{name}")
        for name in (
            "",
            ".testing",
            ".http",
            ".commands",
            ".background",
            ".errors",
            ".files",
            ".ids",
            ".values",
        )
    ]
    for module in (*ours, *_with_all("modules"), codec):
        yield from _section(module)


def _contracts():
    yield "# Contracts"
    yield "The synapses of the built-in modules. They need only pydantic, so any script can import them."
    for module in _with_all("contracts"):
        yield from _section(module)


def _section(module):
    yield f"## {module.__name__}"
    if module.__name__ == "brain.http":  # Its names are annotations, which have no docstrings of their own.
        yield _gist(module.__doc__)
        yield textwrap.indent(_details(module), "- ")
    declared = [_declaration(name, getattr(module, name)) for name in module.__all__]
    yield "```python\n" + "\n\n".join(declared) + "\n```" if declared else "It offers no names."


def _declaration(name, value):
    if get_origin(value) is Annotated and get_args(value)[0] is EventStreams:
        value = get_args(value)[0]
    if inspect.isclass(value) and value.__module__.startswith("brain.") and not get_origin(value):
        return _class(name, value)
    if inspect.isroutine(inspect.unwrap(value)):
        return _function(inspect.unwrap(value))
    if isinstance(value, Module):
        return f"{name} = Module({value.name!r})"
    if isinstance(value, str | int | float):
        return f"{name} = {value!r}"
    if get_origin(value):
        return f"{name} = {_type(value, but=name)}"
    return f"{name}: {type(value).__name__}"


def _class(name, cls):
    bases = [base.__name__.partition("[")[0] for base in cls.__bases__ if base is not object]
    bases = [base for base in bases if base not in ("Generic", name) and not base.startswith("_")]
    if issubclass(cls, Synapse) and cls.__alias__:
        bases = [f"Request[{_type(reply)}]" if (reply := reply_type(cls)) else "Synapse"]
    if issubclass(cls, Neuron) and cls is not Neuron:
        bases = ["Neuron"]
    if alias := getattr(cls, "__alias__", ""):
        bases.append(f'alias="{alias}"')
    if getattr(cls, "__least_role__", "viewer") != "viewer":
        bases.append(f'least_role="{cls.__least_role__}"')
    for mark in ("decision", "open_ended"):
        if given := getattr(cls, f"__{mark}__", False):
            bases.append(f"{mark}={given if given is True else '...'}")
    # A dataclass with no docstring is given its signature as one.
    lines = [_docstring(cls.__doc__)] if cls.__doc__ and not cls.__doc__.startswith(f"{name}(") else []
    lines += _fields(cls)
    # A built-in neuron is used through its contracts, and its methods are its own affair.
    if not (issubclass(cls, Neuron) and cls is not Neuron):
        lines += _methods(cls)
    head = f"class {name}({', '.join(bases)}):" if bases else f"class {name}:"
    return "\n".join([head, *(textwrap.indent(line, "    ") for line in lines)]) if lines else f"{head} ..."


def _fields(cls):
    if issubclass(cls, Neuron) and cls is not Neuron:
        return
    described = _descriptions(cls)
    for name, text in _declared_fields(cls).items():
        yield text
        if name in described:
            yield _docstring(described[name])


def _declared_fields(cls):
    if issubclass(cls, BaseModel):
        return {
            name: f"{field.alias or name}: {_field_type(field)}"
            + ("" if field.is_required() else f" = {_default(field)}")
            for name, field in cls.model_fields.items()
        }
    declared = {}
    for node in _source(cls).body:
        if (name := _assigned(node)) and not re.match(r"_\w|\w+ = _blocking", text := ast.unparse(node)):
            declared[name] = text
    if constructor := _constructor(cls):
        arguments = (each for each in ast.walk(constructor.args) if isinstance(each, ast.arg))
        hints = {each.arg: each.annotation for each in arguments}
        for node in ast.walk(constructor):
            for name, hint in _set_on_self(node, hints):
                if name[0] != "_" and f"{cls.__name__}.{name}" not in _INTERNAL:
                    declared.setdefault(name, f"{name}: {ast.unparse(hint)}" if hint else f"{name} = ...")
    return declared


def _constructor(cls):
    return next((node for node in _source(cls).body if getattr(node, "name", "") == "__init__"), None)


def _set_on_self(node, hints):
    """The attributes that a statement sets, each with its annotation or that of its argument."""
    if isinstance(node, ast.Assign | ast.AnnAssign):
        target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
        hint = getattr(node, "annotation", None) or hints.get(ast.unparse(node.value or target))
        for each in getattr(target, "elts", [target]):
            if isinstance(each, ast.Attribute) and ast.unparse(each.value) == "self":
                yield each.attr, hint if each is target else None


def _assigned(node):
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.target if isinstance(node, ast.AnnAssign) else node.targets[0])
    return None


def _descriptions(cls):
    """The docstring directly below each field, in the class, its constructor or its bases."""
    found = {}
    for owner in reversed(cls.__mro__):
        if owner.__module__.startswith("brain.") and _definitions(owner):
            for scope in filter(None, (_source(owner), _constructor(owner))):
                for node, below in pairwise(scope.body):
                    text = getattr(below.value, "value", None) if isinstance(below, ast.Expr) else None
                    if isinstance(text, str) and (name := _assigned(node)):
                        found[name.removeprefix("self.")] = text
    return found


def _made_blocking(cls):
    """The methods that it makes from those of its async twin."""
    for twin, name in re.findall(r"= _blocking\((\w+)\.(\w+)\)", ast.unparse(_source(cls))):
        body = _source(getattr(sys.modules[cls.__module__], twin)).body
        yield from (ast.FunctionDef(**vars(node)) for node in body if getattr(node, "name", "") == name)


def _methods(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("brain.")]
    inherited = [base for base in ours[1:] if base.__name__[0] == "_" or base.__name__ == cls.__name__]
    for owner in (cls, *inherited):
        nodes = [
            node for node in _source(owner).body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        ]
        for node in _offered([*nodes, *_made_blocking(owner)]):
            is_hook = any("validator" in ast.unparse(each) for each in node.decorator_list)
            is_special = node.name in _SPECIAL_METHODS or (node.name == "__init__" and _is_made_by_users(cls))
            if is_special or not (node.name.startswith("_") or is_hook):
                yield _signature(node, owner)


def _is_made_by_users(cls):
    handed_out = r"(Async)?(Handle|Journal|Matches)|Clients|Durable\w+|Run|Worker|EventStreams|Resource"
    return not re.fullmatch(handed_out, cls.__name__)


def _offered(nodes):
    """Of an overloaded function, the overloads, the last of them with the docstring."""
    for place, node in enumerate(nodes):
        if _is_overload(node):
            following = nodes[place + 1 :][:1]
            if following and following[0].name == node.name and not _is_overload(following[0]):
                node.body = following[0].body
            yield node
        elif not (place and nodes[place - 1].name == node.name and _is_overload(nodes[place - 1])):
            yield node


def _is_overload(node):
    return "overload" in map(ast.unparse, node.decorator_list)


def _definitions(value):
    file = Path(sys.modules[value.__module__].__file__)
    if (stub := file.with_name(file.name.partition(".")[0] + ".pyi")).exists():
        file = stub
    return [node for node in _parsed(file).body if getattr(node, "name", "") == value.__name__]


@cache
def _parsed(file):
    return ast.parse(file.read_text())


def _source(cls):
    return _definitions(cls)[0]


def _function(function):
    return "\n".join(_signature(node, function) for node in _offered(_definitions(function)))


def _signature(node, home):
    def spelt_out(found):
        """A default that is a constant is shown by its value, which is part of the promise."""
        value = getattr(sys.modules[home.__module__], found[0], None)
        return repr(value) if isinstance(value, str | float | int) else found[0]

    keyword = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    parameters = re.sub(r"(?<==)[A-Z_]{3,}\b", spelt_out, ast.unparse(node.args))
    parameters = re.sub(r"(: [^=]+?)=", r"\1 = ", parameters)
    head = f"{keyword} {node.name}({parameters}){returns}:"
    if len(head) > _LINE_MAX - 8:
        unbroken = re.sub(r" (?!\**\w+:|[*/],)", "\0", parameters)
        wrapped = textwrap.fill(unbroken, _LINE_MAX - 12, break_long_words=False).replace("\0", " ")
        head = f"{keyword} {node.name}(\n{textwrap.indent(wrapped, '    ')}\n){returns}:"
    marks = [f"@{mark}" for each in node.decorator_list if (mark := ast.unparse(each)) != "overload"]
    about = ast.get_docstring(node)
    body = f"\n{textwrap.indent(_docstring(about), '    ')}" if about else " ..."
    return "\n".join([*marks, head + body])


def _docstring(text):
    text = inspect.cleandoc(text)
    return f'"""{text}\n"""' if "\n" in text else f'"""{text}"""'


def _type(hint, but=None):
    for name, measure in (("Seconds", Seconds), ("Bytes", Bytes)):
        if name != but and get_origin(hint) is Annotated and _is_measure(hint.__metadata__, measure):
            return name
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _type(arguments[0])
    if origin in (Union, UnionType):
        return " | ".join(map(_type, arguments))
    if origin is Literal:
        return f"Literal[{', '.join(map(json.dumps, arguments))}]"
    if origin:
        return f"{origin.__name__}[{', '.join(map(_type, arguments))}]"
    if isinstance(hint, list):
        return f"[{', '.join(map(_type, hint))}]"
    if isinstance(hint, TypeVar | type) and hint is not NoneType:
        return hint.__name__
    return {NoneType: "None", ...: "..."}.get(hint) or getattr(hint, "__name__", str(hint))


def _is_measure(metadata, measure):
    return any(each is measure.__metadata__[-1] for each in metadata)


def _field_type(field):
    return _type(Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation)


def _default(field):
    if field.default_factory and field.default_factory not in (list, dict, tuple, set):
        return "..."
    value = field.get_default(call_default_factory=True)
    return "..." if isinstance(value, BaseModel) else repr(to_jsonable_python(value))


class _Built(Exception):
    pass


def _parser_of(reference):
    """A module's command builds its parser when it runs, so it is stopped as it starts to parse."""

    def stop(parser, *_):
        raise _Built(parser)

    with patch.multiple(argparse.ArgumentParser, parse_args=stop, parse_intermixed_args=stop):
        try:
            pkgutil.resolve_name(reference)(["--help"])
        except _Built as built:
            return built.args[0]
    raise AssertionError(f"{reference} parses nothing.")


def _commands(modules):
    yield "# Commands"
    yield "The exit code is 1 after an error, and 2 for wrong usage."
    parsers = _parser().parsers | {
        name: _parser_of(at) for module in modules for name, at in module.commands.items()
    }
    for name, parser in parsers.items():
        yield from _command(f"brain {name}", parser)


def _command(name, parser, summary=None):
    yield f"{'#' * len(name.split())} {name}"
    if about := parser.description or summary:
        yield _gist(about)
    rows, groups = [], []
    for action in sorted(parser._actions, key=lambda each: bool(each.option_strings)):
        if isinstance(action, argparse._SubParsersAction):
            groups.append(action)
        elif not isinstance(action, argparse._HelpAction):
            value = "|".join(map(str, action.choices or ())) or action.metavar or action.dest.upper()
            value = {0: "", "?": f"[{value}]", "*": f"[{value}...]", "+": f"{value}..."}.get(
                action.nargs, value
            )
            usage = f"{', '.join(action.option_strings)} {value}".strip()
            rows.append([f"`{usage}`", (action.help or "") % vars(action)])
    if rows:
        yield _table(["Argument", "Meaning"], rows)
    for group in groups:
        summaries = {each.dest: each.help for each in group._choices_actions}
        for word, inner in group.choices.items():
            yield from _command(f"{name} {word}", inner, summaries.get(word))


def _settings(modules):
    yield "# Settings"
    yield "The keys of `brain.toml`. The [overview](../reference.md#settings) says how to write them."
    for title, model in settings_models(modules).items():
        yield f"## {title}"
        yield _table(["Key", "Type", "Default", "Meaning"], setting_rows(model))
        if details := _details(model):
            yield details


def settings_models(modules):
    return {"The brain's own": Settings} | {f"[{m.name}]": m.settings for m in modules if m.settings}


def setting_rows(model, prefix=""):
    """A table of keys has a row of its own only if it has a description."""
    described = _descriptions(model)
    for name, field in model.model_fields.items():
        key, meaning = prefix + (field.alias or name), _unwrapped(described.get(name, ""))
        if inner := _model_in(field.annotation):
            key += {dict: ".NAME", list: "[]", tuple: "[]"}.get(get_origin(field.annotation), "")
            if meaning:
                yield [f"`{key}`", "Table", "", meaning]
            yield from setting_rows(inner, f"{key}.")
        else:
            yield [f"`{key}`", f"`{_field_type(field)}`", _default_in_toml(field), meaning]


def _default_in_toml(field):
    if field.is_required():
        return "Required"
    if _default(field) in ("None", "..."):
        return ""
    value = to_jsonable_python(field.get_default(call_default_factory=True))
    for unit, size in _UNITS.get(_field_type(field).removesuffix(" | None"), {}).items():
        if value % size == 0:
            return f'`"{int(value // size)}{unit}"`'
    return f"`{json.dumps(value, separators=(', ', ' = '))}`"


def _model_in(hint):
    with suppress(TypeError):
        if issubclass(hint, BaseModel):
            return hint
    return next(filter(None, map(_model_in, get_args(hint))), None)


def _routes(simulation, modules):
    yield "# HTTP routes and MCP tools"
    yield "`GET /openapi.json` has the schemas. Those that it tags `console` are private."
    closed, opened = (
        application.openapi() for application in build_applications(simulation._gateway, build_routers)
    )
    rows = {}
    for path, operations in closed["paths"].items():
        for method, route in operations.items():
            takes = [each["name"] for each in route.get("parameters", ()) if each["in"] != "path"]
            body = (
                route.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            )
            schema = closed["components"]["schemas"].get(body.get("$ref", "").rpartition("/")[2], {})
            about = _gist(route.get("description"))
            is_open = method in opened["paths"].get(path, ())
            rows.setdefault("console" if "console" in route["tags"] else route["tags"][0], []).append(
                [
                    f"`{method.upper()} {path}`",
                    _ticked(takes),
                    _ticked(schema.get("properties", ())),
                    f"{about} It needs no credential.".strip() if is_open else about,
                ]
            )
    for tag, routes in rows.items():
        if tag != "console":
            yield f"## {tag}"
            yield _table(["Route", "Query and headers", "Body", "Meaning"], routes)
    yield "## MCP tools"
    yield _table(["Tool", "Arguments", "Meaning"], _tools(modules))


def _tools(modules):
    ours = {tool.__name__: tool for tool in tools.ALL}
    for name, given in (ours | {name: at for module in modules for name, at in module.tools.items()}).items():
        tool = pkgutil.resolve_name(given) if isinstance(given, str) else given
        yield [f"`{name}`", _ticked(list(inspect.signature(tool).parameters)[1:]), _gist(tool.__doc__)]


def _views(simulation, modules):
    def columns(view):
        (row,) = simulation.client().sql(f"select {view}.* from (select 1) one left join {view} on false")
        return _ticked(row.keys())

    yield "# SQL views"
    yield "[SQL](../sql.md) shows how to query them. A module's views exist while it runs."
    described = dict(re.findall(r"^(\w+): (.*(?:\n .*)*)", _details(public_views), re.MULTILINE))
    yield "## The brain's own"
    yield _table(
        ["View", "Columns", "Meaning"],
        [[f"`{view}`", columns(view), _unwrapped(described[view])] for view in public_views("sqlite")],
    )
    yield "## Those of modules"
    yield _table(
        ["View", "Columns", "Module"],
        [[f"`{view}`", columns(view), module.name] for module in modules for view in module.views],
    )


def _metrics(simulation):
    metrics = Metrics(simulation._gateway)
    simulation._driver.run(metrics.render(""))
    histograms = (metrics._latency, metrics._handling, metrics._waiting)
    families = [(family, family._labelnames) for family in metrics.collect()]
    families += [(each.describe()[0], each._labelnames) for each in histograms]
    rows = [
        [f"`{it.name}{'_total' * (it.type == 'counter')}`", it.type, _ticked(labels), it.documentation]
        for it, labels in families
    ]
    yield "# Metrics"
    yield (
        "What `GET /metrics` gives [Prometheus](../monitoring.md#prometheus). Every gateway reports the same "
        "values, unless the meaning names the gateway. The standard `process_*` metrics add its CPU time, "
        "memory and open files."
    )
    yield _table(["Metric", "Type", "Labels", "Meaning"], sorted(rows))


def _console():
    yield "# JavaScript for console pages"
    yield "What a [page of a module](../console.md#pages-of-a-module) may use."
    yield "## The page"
    page = (ASSETS / "page.js").read_text()
    methods = re.findall(r"^  (?:async )?(?!constructor)(\w+)\(.*\) {$", page, re.MULTILINE)
    yield _javascript(page, ["export class Page", *(f"(?:async )?{name}" for name in methods)])
    yield "## /console/assets/kit.js"
    for names, file in re.findall(r'export {([^}]*)} from "(.*)"', (ASSETS / "kit.js").read_text()):
        starts = [rf"export (?:async )?(?:function|class) {name}" for name in re.findall(r"\w+", names)]
        yield _javascript((ASSETS / file).read_text(), starts)
    yield "## What a page may export"
    for file, start in (
        ("palette.js", "async function findOn"),
        ("connection-ends.js", "export async function endHelpers"),
    ):
        comment, _ = _commented((ASSETS / file).read_text(), start)
        yield re.sub(r"^ ?/?\*+/? ?| \*/", "", comment, flags=re.MULTILINE).strip().replace("\n", "\n- ")


def _javascript(source, starts):
    return "```js\n" + "\n".join("".join(_commented(source, start)) for start in starts) + "\n```"


def _commented(source, start):
    """A declaration's comment, and its first line."""
    found = re.search(rf"^( */\*\*(?:(?!\*/)[\s\S])*\*/\n)?^ *({start}\b.*?) {{$", source, re.MULTILINE)
    return textwrap.dedent(found[1] or ""), found[2].removeprefix("export ")


if __name__ == "__main__":
    STUB.write_text(blocking_stub())
    FOLDER.mkdir(exist_ok=True)
    for page, text in pages().items():
        page.write_text(text)
