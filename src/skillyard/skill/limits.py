"""How much Skillyard reads before it refuses. Each limit is far above what real skills need."""

MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_YAML_CHARACTERS = 256 * 1024
MAX_FIELDS = 500
MAX_YAML_DEPTH = 64
MAX_YAML_VALUES = 50_000  # counted with aliases expanded


class PastLimit(Exception):
    """The input is too large or too deep to check. It is neither accepted nor called invalid."""
