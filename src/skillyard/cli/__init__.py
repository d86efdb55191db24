"""The command line. Only this package prints, prompts or exits."""

from skillyard.cli.app import main

__all__ = ["main"]
