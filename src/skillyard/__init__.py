"""Skillyard shows what coding agents really make of your Agent Skills."""

__version__ = "0.1.0"
