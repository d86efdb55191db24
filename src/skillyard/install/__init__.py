"""Installing skills: plans that bring the skill folders, their links, the toml and the lock into step."""
