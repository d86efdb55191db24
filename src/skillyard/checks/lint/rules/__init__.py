"""Each module holds a family of rules: `RULES` describes them and `check` applies them to one skill."""
