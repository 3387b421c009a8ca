"""SQLite and PostgreSQL behind the one interface `Database`."""
