import asyncio
import gc
import socket

import pytest
from pydantic import BaseModel

from brain import Module, ModuleError, Neuron, Own, Service, Synapse, handles


class Settings(BaseModel):
    period: float = 60


class Note(Synapse, alias="ticks.note"):
    text: str


class Notes(BaseModel):
    texts: list[str] = []


class Log(Neuron[Notes], alias="ticks.log"):
    @handles
    def note(self, note: Note) -> None:
        self.state.texts.append(note.text)


class Noting(Service):
    async def note(self, text):
        await self.brain.get(Log, "main").send(Note(text=text))


class Ticker(Noting, alias="ticks.ticker", placement=Own()):
    async def start(self):
        await self.note("start")

    async def run(self):
        while True:
            await asyncio.sleep(self.use(Settings).period)
            await self.note("tick")


class Greeter(Noting, alias="ticks.greeter"):
    async def start(self):
        await self.note("hello")


def module(*services):
    return Module("ticks", settings=Settings, services=list(services))


def notes(simulation):
    simulation.advance()
    return simulation.client().get(Log, "main").state().texts


@pytest.mark.parametrize(
    ("services", "noted"),
    [
        (False, []),
        (True, ["hello", "start", "tick", "tick"]),
        ([Ticker], ["start", "tick", "tick"]),
        (Greeter, ["hello"]),
        ("ticks.greeter", ["hello"]),
    ],
)
def test_only_the_services_that_a_test_asks_for_run_and_on_virtual_time(simulate, services, noted):
    simulation = simulate(Log, module(Greeter, Ticker), services=services)
    simulation.advance(150)
    assert notes(simulation) == noted


@pytest.mark.parametrize(
    "options", [{"settings": {"ticks": {"period": 10}}}, {"overrides": {Settings: Settings(period=10)}}]
)
def test_a_service_gets_the_tests_settings_and_overrides(simulate, options):
    simulation = simulate(Log, module(Ticker), services=True, **options)
    simulation.advance(35)
    assert notes(simulation).count("tick") == 3


def test_a_restart_gives_a_new_instance_after_the_downtime(simulate):
    simulation = simulate(Log, module(Ticker), services=[Ticker])
    simulation.advance(90)
    simulation.restart(downtime=600)
    simulation.advance(45)
    assert notes(simulation) == ["start", "tick", "start"]
    simulation.advance(20)
    assert notes(simulation) == ["start", "tick", "start", "tick"]


def test_a_restart_may_add_and_remove_services(simulate):
    simulation = simulate(Log, module(Ticker), services=True)
    simulation.restart(Log, module(Greeter))
    simulation.advance(90)
    assert notes(simulation) == ["start", "hello"]


def test_a_crash_hands_nothing_over_and_ends_background_tasks_but_closing_stops_in_order(simulate, caplog):
    events = []

    class Buffer(Noting, alias="ticks.buffer"):
        async def start(self):
            self.beating = asyncio.create_task(self.beat())

        async def beat(self):
            while True:
                await asyncio.sleep(60)
                events.append("beat")

        async def run(self):
            try:
                await asyncio.Event().wait()
            finally:
                await self.note("flushed")

        async def stop(self):
            await self.note("stopped")
            events.append("stopped")

    simulation = simulate(Log, module(Buffer), services=True)
    simulation.restart()
    simulation.advance(90)
    assert (notes(simulation), events, caplog.text) == ([], ["beat"], "")
    simulation.close()
    assert events == ["beat", "stopped"]


def test_a_crash_frees_the_ports_that_a_service_listens_on(simulate):
    ports, starts = {"tcp": 0, "udp": 0}, []

    class Listener(Service, alias="ticks.listener"):
        async def start(self):
            loop = asyncio.get_running_loop()
            self.server = await loop.create_server(asyncio.Protocol, "127.0.0.1", ports["tcp"])
            self.udp, _ = await loop.create_datagram_endpoint(
                asyncio.DatagramProtocol, ("127.0.0.1", ports["udp"])
            )
            ports.update(
                tcp=self.server.sockets[0].getsockname()[1], udp=self.udp.get_extra_info("sockname")[1]
            )
            starts.append(dict(ports))

        async def stop(self):
            self.server.close()
            self.udp.close()

    simulation = simulate(module(Listener), services=True)
    simulation.restart()
    assert starts == [ports, ports]
    simulation.close()
    socket.create_server(("127.0.0.1", ports["tcp"])).close()


def test_the_sensor_hubs_listener_takes_its_ports_again_after_a_crash(simulate, caplog):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    sensors = {"udp": address, "transports": {"tcp": {"url": f"tcp://{address}"}}}
    simulation = simulate(services=["sensors.listener"], settings={"sensors": sensors})
    simulation.restart()
    gc.collect()
    simulation.advance(10)
    assert [address in report for report in simulation.client().status()["reports"].values()] == [True] * 2
    assert "ERROR" not in caplog.text


def test_a_service_whose_run_raises_is_replaced(simulate):
    class Fragile(Noting, alias="ticks.fragile"):
        async def run(self):
            await self.note("run")
            await asyncio.sleep(60)
            raise OSError("The line is down.")

    simulation = simulate(Log, module(Fragile), services=[Fragile])
    simulation.advance(150)
    (status,) = [each for each in simulation.client().status()["services"] if each["restarts"]]
    assert (status["restarts"], status["error"]) == (2, "OSError: The line is down.")
    assert notes(simulation) == ["run"] * 3


def test_an_error_in_start_stops_the_simulation_and_has_its_traceback(simulate):
    class Broken(Service, alias="ticks.broken"):
        async def start(self):
            raise KeyError("url")

    with pytest.raises(ModuleError, match=r"ticks\.broken could not start: KeyError") as raised:
        simulate(module(Broken), services=True)
    assert isinstance(raised.value.__cause__, KeyError)


def test_a_start_that_never_returns_is_an_error(simulate):
    class Stuck(Service, alias="ticks.stuck"):
        async def start(self):
            await asyncio.Event().wait()

    with pytest.raises(ModuleError, match=r"ticks\.stuck has not started .* move the work to `run`"):
        simulate(module(Stuck), services=True)


@pytest.mark.brain_allow_failures("Called too often")
def test_pytest_fail_in_a_service_ends_the_test(simulate):
    class Strict(Service, alias="ticks.strict"):
        async def run(self):
            await asyncio.sleep(5)
            pytest.fail("Called too often.")

    simulation = simulate(module(Strict), services=True)
    with pytest.raises(pytest.fail.Exception, match="Called too often"):
        simulation.advance(10)


@pytest.mark.parametrize(
    ("services", "told"),
    [(["ticks.tikker"], "ticks.ticker"), ([Greeter], "Module.services="), ([Log], "Service classes")],
)
def test_a_wrong_service_is_refused(simulate, services, told):
    with pytest.raises((ValueError, TypeError), match=told):
        simulate(Log, module(Ticker), services=services)


class Importer(Service, alias="ticks.importer"):
    """It goes through its source from the top at each start, and leaves it to keys to drop the repeats."""

    async def run(self):
        for line in map(str, range(20)):
            await self.brain.get(Log, "main").options(idempotency_key=line).send(Note(text=line))
            await asyncio.sleep(0.1)


# PostgreSQL ends a stalled transaction by the real clock, so on a busy machine a seed may not replay there.
@pytest.mark.parametrize("brain_database", ["sqlite"], indirect=True)
@pytest.mark.seeds(4)
def test_a_service_finishes_its_work_through_faults_and_a_seed_replays_it(simulate):
    def run():
        faults = {"crash_before_commit": 0.12, "crash_after_commit": 0.12, "database_outage": 0.06}
        simulation = simulate(Log, module(Importer, Greeter), services=True, faults=faults)
        simulation.advance(hours=1)
        return notes(simulation), simulation.faults_fired, simulation.now

    texts, fired, _ = first = run()
    assert [text for text in texts if text != "hello"] == list(map(str, range(20)))
    assert fired and run() == first
