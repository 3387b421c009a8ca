"""The `simulate` fixture and its marks. pytest loads this at every run, so it imports little."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from brain.testing import Simulation

_STARTED = pytest.StashKey[list["Simulation"]]()
_UNSEEN_OPTION = "brain_unseen_failures"
_ALLOW_MARK = "brain_allow_failures"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("brain")
    group.addoption("--brain-seed", type=int, metavar="N", help="run every simulation with this seed alone")
    group.addoption(
        "--brain-seeds", type=int, metavar="COUNT", help="how many seeds each test marked `seeds` gets"
    )
    group.addoption("--brain-database", metavar="URL", help="simulate on this PostgreSQL server")
    about = "warn, error or ignore: for a failure in a simulation that the test never saw"
    parser.addini(_UNSEEN_OPTION, about, default="warn")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "seeds(count): run the test with this many seeds for `simulate`")
    config.addinivalue_line("markers", f"{_ALLOW_MARK}(*patterns): failures that the test need not look at")
    if (action := config.getini(_UNSEEN_OPTION)) not in ("warn", "error", "ignore"):
        raise pytest.UsageError(f"{_UNSEEN_OPTION} is warn, error or ignore, not {action!r}.")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if (mark := metafunc.definition.get_closest_marker("seeds")) and "brain_seed" in metafunc.fixturenames:
        options = metafunc.config.option
        seeds = (
            range(options.brain_seeds or mark.args[0]) if options.brain_seed is None else [options.brain_seed]
        )
        metafunc.parametrize("brain_seed", seeds, ids="seed{}".format)


@pytest.fixture
def brain_seed(pytestconfig: pytest.Config) -> int:
    return pytestconfig.option.brain_seed or 0


@pytest.fixture
def brain_database(pytestconfig: pytest.Config) -> str | None:
    """Override it to give `simulate` a PostgreSQL server."""
    return pytestconfig.option.brain_database  # type: ignore[no-any-return]


@pytest.fixture
def simulate(
    request: pytest.FixtureRequest, brain_seed: int, brain_database: str | None
) -> Iterator[Callable[..., Simulation]]:
    """Takes what `Simulation` takes, reports failures that the test never saw, and closes each simulation."""
    from brain.testing import Simulation

    started = request.node.stash[_STARTED] = []

    def start(*modules: Any, **options: Any) -> Simulation:
        simulation = Simulation(*modules, **{"seed": brain_seed, "database": brain_database, **options})
        simulation._settles_at_exit = request.config.getini(_UNSEEN_OPTION) == "error"
        started.append(simulation)
        closing.callback(simulation.close)
        return simulation

    with ExitStack() as closing:
        yield start
    started.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, Any]:
    try:
        result = yield
    except BaseException as error:
        # A handler's traceback is often the reason why an assertion failed.
        if isinstance(error, Exception) and (report := _describe_unseen(item)):
            error.add_note(report)
        for note in _replay_notes(item):
            error.add_note(note)
        raise
    _report_unseen(item)
    return result


def _replay_notes(item: pytest.Item) -> list[str]:
    return [
        f"Replay it with --brain-seed {each.seed}. Faults that fired: {each.faults_fired or 'none'}."
        for each in item.stash.get(_STARTED, [])
    ]


def _report_unseen(item: pytest.Item) -> None:
    """Here and not in the fixture's teardown, where pytest would count the test as passed."""
    is_strict = item.config.getini(_UNSEEN_OPTION) == "error"
    if is_strict:  # A mere warning must not run handlers that the test would never have run.
        for simulation in item.stash.get(_STARTED, []):
            simulation._settle_briefly()
    if not (report := _describe_unseen(item)):
        return
    report += (
        "\n\nMend the cause. If the test means it to happen, read its error through a client, "
        f'or mark the test @pytest.mark.{_ALLOW_MARK}("a part of the error").'
    )
    report += "".join(f"\n{note}" for note in _replay_notes(item))
    if is_strict:
        pytest.fail(report, pytrace=False)
    from brain.testing import UnseenFailureWarning

    path, line, _ = item.reportinfo()
    warnings.warn_explicit(report, UnseenFailureWarning, str(path), (line or 0) + 1)


def _describe_unseen(item: pytest.Item) -> str | None:
    if not item.stash.get(_STARTED, []) or item.config.getini(_UNSEEN_OPTION) == "ignore":
        return None
    from brain.testing._failures import describe

    allowed = [pattern for mark in item.iter_markers(_ALLOW_MARK) for pattern in _patterns_of(mark)]
    unseen = [
        failure
        for simulation in item.stash[_STARTED]
        for failure in simulation._failures.unseen()
        if not any(re.search(pattern, f"{failure.summary}: {failure.error}") for pattern in allowed)
    ]
    return describe(unseen) if unseen else None


def _patterns_of(mark: pytest.Mark) -> tuple[str, ...]:
    usage = f'{_ALLOW_MARK} takes regular expressions, as in {_ALLOW_MARK}("ConnectionError").'
    if mark.kwargs or not mark.args:
        pytest.fail(usage, pytrace=False)
    for pattern in mark.args:
        try:
            re.compile(pattern)
        except (re.error, TypeError) as error:
            raise pytest.fail.Exception(f"{usage} {pattern!r} is none: {error}.", pytrace=False) from None
    return mark.args
