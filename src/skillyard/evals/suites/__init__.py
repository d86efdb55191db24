"""Reads the formats that suites come in, each into `Case` values."""
