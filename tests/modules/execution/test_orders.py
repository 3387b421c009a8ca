"""The orders example: never a second charge unless a person permitted it."""

import asyncio
import json
import os
import signal
import threading
from collections import Counter
from random import Random

import pytest
from manual import command, follow_console, save_code
from running import ROOT, Up, wait_until
from serving import Served

from brain import Retry
from brain.kernel.catalog.loading import import_source, locate
from brain.modules.execution import ExecutionHandle, Finished, OperationFailed, Waiting
from brain.testing import Simulation

pytestmark = pytest.mark.real_brain

EXAMPLE = ROOT / "examples/orders"
PAGES = ROOT / "docs/time.md", ROOT / "docs/executions.md"  # They share its brain.
orders = import_source(locate(EXAMPLE / "orders.py"))
payment_server = import_source(locate(EXAMPLE / "payment_server.py"))


class HeldServer(payment_server.PaymentServer):
    """It can keep a charge from being answered."""

    def __init__(self):
        super().__init__(0)
        self.may_answer = threading.Event()
        self.may_answer.set()

    def book(self, *what):
        booking = super().book(*what)
        self.may_answer.wait()
        return booking

    def handle_error(self, *_):
        """Its client was killed."""

    def charges(self):
        return Counter(booking["order"] for booking in self.bookings if booking["kind"] == "charge")


@pytest.fixture(scope="module")
def running_shop(tmp_path_factory):
    with HeldServer() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder = tmp_path_factory.mktemp("orders")
        settings = f'[orders]\npayment_url = "{server.url}"\n[execution]\nlease = 3\n'
        (folder / "brain.toml").write_text(f'placement = "shared"\n{settings}')
        for page in PAGES:
            save_code(page, folder)
        try:
            with Up(folder, EXAMPLE / "orders.py", "reminders.py", "billing.py") as up, up.client() as brain:
                yield server, up, brain
        finally:
            server.may_answer.set()
            server.shutdown()


@pytest.fixture
def shop(running_shop, monkeypatch):
    monkeypatch.chdir(running_shop[1].folder)
    return running_shop


def executions(*arguments):
    return [json.loads(line) for line in command("executions", *arguments, "--json").splitlines()]


def place(brain, name, card="good"):
    return ExecutionHandle(
        brain, brain.get(orders.Order, name).ask(orders.Place(cents=100, card=card)).execution_id
    )


def status_of(brain, name):
    return brain.get(orders.Order, name).state().status


@pytest.mark.parametrize("page", [EXAMPLE / "README.md", *PAGES], ids=lambda page: page.name)
def test_the_examples_of_a_page(shop, page):
    _, _, brain = shop
    busy = "select 1 from executions where state in ('pending', 'running') union select 1 from outbox"
    follow_console(page, lambda: wait_until(lambda: not brain.sql(busy)))


def test_the_host_is_killed_before_during_and_after_the_charge(shop):
    server, _, brain = shop
    after = place(brain, "after")
    brain.settle()
    assert after.wait(60).blocker.kind == "approval-required"

    server.may_answer.clear()
    during = {resolution: place(brain, resolution) for resolution in ("completed", "failed", "permit-retry")}
    wait_until(lambda: all(server.charges()[name] for name in during))

    (stalled := brain.get("db.execution", "order-before", scope="workspace")).pause()
    before = place(brain, "before")

    (host,) = brain.status()["actors"]
    os.kill(host["pid"], signal.SIGKILL)
    server.may_answer.set()
    stalled.resume()

    assert before.wait(90).blocker.kind == "approval-required"
    for execution in during.values():
        assert execution.wait(90).blocker.kind == "outcome-uncertain"
    assert [server.charges()[name] for name in ("before", "after", *during)] == [1] * 5
    listed = executions("list", "--state", "outcome-uncertain")
    assert sorted(row["name"] for row in listed) == [f"order-{name}" for name in during]

    for resolution in during:
        response = ["--response", '"charge-x"'] if resolution == "completed" else []
        executions("resolve", f"order-{resolution}", "charge", resolution, *response)
    for execution in (before, after, during["completed"], during["permit-retry"]):
        assert execution.wait(60).blocker.kind == "approval-required"
        execution.unblock()
        assert execution.result(60) == orders.Shipped(approved_by=execution.snapshot().username)
    brain.settle()
    assert {
        name: (status_of(brain, name), server.charges()[name]) for name in ("before", "after", *during)
    } == {
        "before": ("shipped", 1),
        "after": ("shipped", 1),
        "completed": ("shipped", 1),
        "failed": ("unpaid", 1),
        "permit-retry": ("shipped", 2),
    }
    (shown,) = executions("show", "order-permit-retry")
    charge = shown["operations"][0]
    assert (charge["dispatches"], charge["resolution"], charge["resolved_by"]) == (
        2,
        "permit-retry",
        shown["username"],
    )


def test_the_command_says_what_is_wrong_and_prints_no_control_character(shop):
    _, _, brain = shop
    purchase = orders.Purchase(order="\x1b[2J\u202e", cents=1, card="declined")
    for scope in ("private", "workspace"):
        twin = orders.fulfil.start(brain, purchase, name="twin", scope=scope)
        assert twin.wait(60).failure.code == "declined"
    for arguments, code, complaint in [
        (["show", "nothing"], 1, "There is no Execution nothing"),
        (["cancel", "twin"], 1, f"or {twin.id}"),
        (["unblock", twin.id], 1, "waits for nothing: it is failed"),
        (["resolve", twin.id, "charge", "completed", "--response", "yes"], 2, "text needs quotes"),
        (["list", "--limit", "0"], 2, "not a count"),
    ]:
        assert complaint in command("executions", *arguments, code=code)
    assert "twin" in [row["name"] for row in executions()]
    shown = command("executions", "show", twin.id)
    assert "The card was declined." in shown and shown.replace("\n", "").isprintable()


def test_over_http(shop):
    _, up, brain = shop
    blocker = (execution := place(brain, "a/b")).wait(60).blocker
    operator = Served(up).operator
    assert operator.http.get("/executions/order-a%2Fb").status_code == 404
    watched = operator.get("/executions/order-a%2Fb", scope="workspace")
    assert watched["snapshot"]["blocker"]["id"] == blocker.id

    payload = {"blocker_id": blocker.id, "granted": True}
    fired = {
        "alias": "db.execution.unblock",
        "target": watched["snapshot"]["execution_id"],
        "payload": payload,
    }
    assert operator.http.post("/fire", json=fired).status_code == 200
    execution.result(60)
    news = brain.get(execution.id).outgoing(Waiting, Finished, after=watched["resume_sequence"])
    assert [entry.alias for entry in news] == ["db.execution.terminal"]


class Bank:
    """The payment server, in virtual time. It is slow, is sometimes down, and loses some answers."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.booked = Counter()

    async def post(self, kind: str, order: str, cents: int, card: str = "") -> str:
        await asyncio.sleep(self.random.choice([0, 0.05, 2]))
        if self.random.random() < 0.1:
            raise Retry(1)
        if card == "declined":
            raise OperationFailed("Declined.")
        if self.random.random() < 0.1:
            raise TimeoutError
        self.booked[kind, order] += 1
        await asyncio.sleep(self.random.choice([0, 0.05, 2]))
        if self.random.random() < 0.1:
            raise ConnectionResetError
        return f"{kind} of {order}"


def trade(simulation, bank, count):
    """A person checks each uncertain Operation against the bank's books."""
    brain = simulation.client()
    for number in range(count):
        place(brain, str(number), "declined" if number % 4 == 3 else "good")
    for _ in range(100):
        simulation.advance(30)
        unfinished = brain.sql(
            "select execution, name from executions where state not in ('succeeded', 'failed')"
        )
        if not unfinished and not brain.sql("select 1 from outbox"):
            break
        for execution_id, name in unfinished:
            execution, order = ExecutionHandle(brain, execution_id), name.partition("-")[2]
            snapshot = execution.snapshot()
            # A job that has lost its neuron may still be at work, and a person is slower than that.
            if snapshot.blocker and (simulation.now - snapshot.updated_at).total_seconds() > 10:
                for key in snapshot.uncertain:
                    resolution = "completed" if bank.booked[key, order] else "permit-retry"
                    execution.resolve(key, resolution, "seen" if resolution == "completed" else None)
                if snapshot.blocker.kind == "approval-required":
                    execution.unblock(int(order) % 4 != 2)
    books = {"shipped": (1, 0), "refunded": (1, 1), "unpaid": (0, 0)}
    statuses = [status_of(brain, str(number)) for number in range(count)]
    for number, status in enumerate(statuses):
        assert (bank.booked["charge", str(number)], bank.booked["refund", str(number)]) == books[status]
    assert {"shipped", "refunded", "unpaid"} <= set(statuses)
    assert brain.sql("select * from dead_letters") == []


@pytest.mark.seeds(4)
def test_under_faults_every_order_is_charged_and_refunded_at_most_once(brain_seed):
    bank = Bank(brain_seed)
    with Simulation(orders, seed=brain_seed, faults=True, overrides={orders.payments: bank}) as simulation:
        trade(simulation, bank, 12)
        assert len(simulation.faults_fired) > 4


def test_the_same_with_many_live_copies_on_both_databases(simulate):
    bank = Bank(0)
    faults = {"two_live_copies": 0.15, "doubled_batch": 0.2, "lost_commit_answer": 0.05}
    simulation = simulate(orders, faults=faults, overrides={orders.payments: bank})
    trade(simulation, bank, 4)
    assert simulation.faults_fired["two_live_copies"]
