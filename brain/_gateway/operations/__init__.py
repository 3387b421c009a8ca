"""All that the gateway does, as plain async functions of a caller. Importing a file registers its own."""

from brain._gateway.operations import (  # noqa: F401
    accounts,
    administer,
    describe,
    find,
    fire,
    follow,
    protected,
    read,
    search,
    services,
    status,
)
