"""The generated reference is the snapshot of all that a release promises."""

import ast
import re
from importlib import import_module

import surface
from running import ROOT
from stubs import STUB, blocking_stub


def test_the_public_surface_is_as_the_reference_says():
    pages = surface.pages()
    assert set(surface.FOLDER.iterdir()) == set(pages)
    for page, text in pages.items():
        assert page.read_text() == text, (
            "If the change is meant, and breaks nothing: python tests/support/surface.py"
        )


def test_every_setting_has_a_description():
    models = surface.settings_models(surface.built_in_modules())
    rows = [(title, *row) for title, model in models.items() for row in surface.setting_rows(model)]
    assert len(rows) > 100
    lacking = [f"{title} {key}" for title, key, *_, meaning in rows if not meaning]
    assert not lacking, f"Put a docstring directly below the field of each: {lacking}"


def test_the_manual_and_the_examples_import_only_public_names():
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.py")]
    imports = {
        (home, name)
        for file in files
        for home, names in re.findall(
            r"^from (brain[\w.]*) import (\([^)]*|.*)", file.read_text(), re.MULTILINE
        )
        for name in re.findall(r"(?:^|[(,])\s*(\w+)", names.partition("#")[0])
    }
    assert len(imports) > 30
    offered = {home: getattr(__import__(home, fromlist=["_"]), "__all__", ()) for home, _ in imports}
    assert [(home, name) for home, name in sorted(imports) if name not in offered[home]] == []


def test_built_in_modules_import_only_public_names():
    """import-linter holds which files they import. A module's own contracts and codec are its own to use."""
    own = {"conversation": "brain.contracts.chat", "sensors": "brain.native.codec"}
    private = []
    for file in ROOT.glob("modules/*/**/*.py"):
        module = file.relative_to(ROOT).parts[1]
        its_own = (f"brain.modules.{module}", f"brain.contracts.{module}", own.get(module, "-"))
        its_own += ("brain.contracts.senses",) if module == "stimuli" else ()
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and re.match(r"brain(?!\.contracts$)", node.module):
                offered = () if node.module.startswith(its_own) else import_module(node.module).__all__
                names = [each.name for each in node.names if offered and each.name not in (*offered, "ids")]
                private += [(module, node.module, name) for name in names]
    assert not private, private


def test_the_blocking_clients_types_are_those_of_the_async_one():
    assert STUB.read_text() == blocking_stub(), "Write them again: python tests/support/surface.py"
