import os

import pytest

from benchmarks.servers import NotInstalled, Postgres
from brain.contracts.core.bodies import storable_text


def pytest_addoption(parser):
    parser.addoption(
        "--require-programs", action="store_true", help="fail a test whose program is not installed"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a brain go to one process. Those with real brains go first, so none ends alone."""
    for item in items:
        package = item.path.with_name("__init__.py")
        group = item.path.parent if package.exists() else item.path.with_suffix("")
        item.add_marker(pytest.mark.xdist_group("-".join(group.parts[-2:])))
        if _is_long_on_postgresql(item):
            item.add_marker(pytest.mark.long)
    items.sort(key=lambda item: not item.get_closest_marker("real_brain"))


def _is_long_on_postgresql(item):
    """Tests are slower there, so the default run has only those of the store, with one seed."""
    given = getattr(getattr(item, "callspec", None), "params", {})
    if given.get("brain_database") != "postgresql" or item.config.option.brain_seeds:
        return False
    is_core = item.nodeid.startswith(("tests/kernel/store/", "tests/kernel/test_", "tests/migrations/"))
    return not is_core or (given.get("brain_seed", 0) > 0 and item.config.option.brain_seed is None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    # Output with a lone surrogate cannot pass between processes.
    report.sections = [(title, storable_text(text, len(text))) for title, text in report.sections]
    if report.skipped and item.config.option.require_programs and "not installed" in str(report.longrepr):
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("BRAIN_", "PYTEST_ADDOPTS"))]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def postgres():
    try:
        # No test cuts the power, and a sync for each file would make new databases slow.
        server = Postgres(fsync="off")
    except NotInstalled as missing:
        pytest.skip(str(missing))
    with server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def brain_database(request):
    """Every test that uses `simulate` runs on both databases."""
    return request.getfixturevalue("postgres").url() if request.param == "postgresql" else None


@pytest.fixture
def database_url(request, brain_database, tmp_path):
    """An empty database of each kind."""
    return (
        request.getfixturevalue("postgres").new_database()
        if brain_database
        else f"sqlite:///{tmp_path}/kept.db"
    )
