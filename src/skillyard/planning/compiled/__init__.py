"""Compiled rules as they lie on disk: their format, and which of them an agent gets."""
