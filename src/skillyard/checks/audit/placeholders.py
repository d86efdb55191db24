"""What only stands in for a key: `your-key-here`, or a start that trails off in dots."""

from skillyard.checks.audit.patterns import Pattern

_PLACEHOLDER = Pattern(
    r"(?i)example|your|xxxx|placeholder|changeme|dummy|redacted|sample|\*\*\*|(?:\.\.\.|…)\W*$"
)


def is_placeholder(value: bytes | str) -> bool:
    return bool(_PLACEHOLDER.find(value))


def trails_off(data: bytes, end: int) -> bool:
    """Whether the value that ends at this offset is cut short by dots."""
    return data.startswith((b"...", "…".encode()), end)
