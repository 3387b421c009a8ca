"""`brain new`: a folder with a package, its web app, its tests and its settings."""

from __future__ import annotations

import importlib.util
import keyword
import os
import re
from argparse import Namespace
from pathlib import Path
from shlex import quote
from string import Template

from brain._runtime.settings import Settings
from brain.contracts.core.errors import Refusal
from brain.kernel.catalog.loading import built_ins

_TEMPLATES = Path(__file__).with_name("assets") / "project"
_PYTEST_INI = "pytest.ini"
# The files in which pytest finds its settings, each with the text that begins them.
_PYTEST_SETTINGS = {
    "pytest.toml": "",
    ".pytest.toml": "",
    _PYTEST_INI: "",
    ".pytest.ini": "",
    "pyproject.toml": "[tool.pytest",
    "tox.ini": "[pytest]",
    "setup.cfg": "[tool:pytest]",
}
# The project's own tests are imported under these names, and need pytest even if it is not yet installed.
_NAMES_OF_TESTS = ("tests", "conftest", "test_neurons", "test_web", "pytest")


def run(options: Namespace) -> None:
    folder = Path(options.name)
    name = re.sub(r"[-. ]+", "_", folder.resolve().name.lower())
    if not re.fullmatch("[a-z][a-z0-9_]{0,63}", name) or keyword.iskeyword(name):
        fix = "Start with a letter, and use letters, digits, - and _."
        raise Refusal("invalid", f"{folder.resolve().name!r} cannot name a Python module.", fix=fix)
    taken = importlib.util.find_spec(name)
    if (taken and taken.origin) or name in (*built_ins(), *Settings.model_fields, *_NAMES_OF_TESTS):
        raise Refusal("conflict", f"The name {name} is in use by Python or Brain.", fix=f"Try my_{name}.")
    files = _render(name)
    try:
        # A pytest.ini would silently take the place of the settings that the folder has.
        if own_settings := _find_pytest_settings(folder):
            del files[_PYTEST_INI]
        if present := [path for path in (name, f"{name}.py", *files) if os.path.lexists(folder / path)]:
            raise Refusal("conflict", f"{folder / present[0]} exists, so nothing was written.")
        # The package comes last, since an empty one would be in the way of a second try.
        for subfolder in ("tests", name):
            (folder / subfolder).mkdir(parents=True, exist_ok=True)
        for file, text in files.items():
            (folder / file).write_text(text)
    except OSError as error:
        raise Refusal("invalid", f"{error.filename or folder} cannot be written: {error.strerror}.") from None
    print(f"Created in {folder}:\n", *(f"  {file}" for file in files), sep="\n")
    if own_settings:
        print(
            f'\nIn {own_settings}, add "." to pytest\'s pythonpath, and set brain_unseen_failures to "error".'
        )
    print(f"""
Next:

  cd {quote(str(folder))}
  pytest      # after `pip install pytest`
  brain up    # and in a second terminal:
  brain send {name}.counter/first {name}.add '{{"amount": 2}}'
  brain ask {name}.counter/first {name}.read-total
  uvicorn {name}.web:app    # and in a third:
  curl 127.0.0.1:8000/counters/first""")


def _render(name: str) -> dict[str, str]:
    """Each file's text, by its path in the project."""
    files = {}
    for template in _TEMPLATES.rglob("*.tmpl"):
        path = template.relative_to(_TEMPLATES).with_suffix("").as_posix().replace("package/", f"{name}/")
        files[path] = Template(template.read_text()).substitute(name=name)
    return dict(sorted(files.items(), key=lambda file: (file[0].count("/"), file[0])))


def _find_pytest_settings(folder: Path) -> str | None:
    for file, heading in _PYTEST_SETTINGS.items():
        if (folder / file).is_file() and heading in (folder / file).read_text(errors="replace"):
            return file
    return None
