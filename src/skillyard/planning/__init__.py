"""A change to a project's skills as a plan: its steps, the links, the toml, the lock and the audit's gate."""
