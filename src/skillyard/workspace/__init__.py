"""Skills, rules and memories at paths, with version tokens."""
