"""Writes the types of the blocking client from the source of the async one."""

import ast
import re
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "brain/_client"
STUB = FOLDER / "blocking.pyi"


def blocking_stub():
    *sources, own = ((FOLDER / f"{name}.py").read_text() for name in ("asynchronous", "handles", "blocking"))
    source, own = ast.parse("\n".join(sources)), ast.parse(own)
    lines = ["# Generated from asynchronous.py, handles.py and blocking.py by tests/support/stubs.py."]
    lines += [ast.unparse(node) for node in (*_imports(source), *_imports(own))]
    lines.append("from brain._client.handles import NeuronT, P, StateT, SynapseT, T")
    for cls in (node for node in own.body if isinstance(node, ast.ClassDef)):
        (twin,) = [node for node in source.body if getattr(node, "name", "") == f"Async{cls.name}"]
        by_hand = {node.name: node for node in cls.body if isinstance(node, ast.FunctionDef)}
        members = [node for node in cls.body if not isinstance(node, ast.FunctionDef)]
        methods = [node for node in twin.body if hasattr(node, "name")]
        overloaded = {node.name for node in methods if _is_overload(node)}
        for node in methods:
            if node.name in by_hand:
                members.append(_declared(by_hand.pop(node.name)))
            elif node.name[0] != "_" and _is_overload(node) == (node.name in overloaded):
                node.body = [ast.Expr(ast.Constant(...))]
                members += ast.parse(re.sub(r"\basync |\bAsync", "", ast.unparse(node))).body
        cls.body, cls.decorator_list = [*members, *map(_declared, by_hand.values())], []
        lines.append(ast.unparse(cls))
    text = "\n".join(lines).replace("def __repr__(self) -> str:\n        ...\n", "")
    for command in (["check", "--fix-only", "--select", "F401,F811,I", "--unsafe-fixes"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(STUB), "-"]
        text = subprocess.run(ruff, input=text, text=True, capture_output=True, check=True).stdout
    return text


def _imports(module):
    top = [each for node in module.body for each in (node.body if isinstance(node, ast.If) else [node])]
    return [node for node in top if isinstance(node, ast.ImportFrom) and node.module != "__future__"]


def _is_overload(node):
    return "overload" in map(ast.unparse, node.decorator_list)


def _declared(node):
    node.body = node.body[:1] if ast.get_docstring(node) else [ast.Expr(ast.Constant(...))]
    return node
