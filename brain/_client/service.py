"""`brain.Service`: the kernel's, with the client that the kernel knows nothing of."""

from brain._client.asynchronous import AsyncBrain
from brain.contracts.core.measures import Duration, seconds
from brain.kernel.api import service


class Service(service.Service):
    __doc__ = service.Service.__doc__

    @property
    def brain(self) -> AsyncBrain:
        """A client that acts for the system: what it sends has no actor."""
        return self._context.brain  # type: ignore[no-any-return]

    async def wait_for_backlog(self, neuron_type: str, below: int, *, patience: Duration = 1.0) -> int:
        """Wait until fewer than `below` deliveries wait for neurons of this type, and return how many do.

        It also returns once their number has not fallen for `patience`. It counts to 20,000 past `below`.
        """
        return await self.brain._read("wait_for_backlog", neuron_type, below, seconds(patience, "patience"))  # type: ignore[no-any-return]
