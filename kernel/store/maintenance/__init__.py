"""Work on a whole database: migrating, copying, backing up and restoring."""
