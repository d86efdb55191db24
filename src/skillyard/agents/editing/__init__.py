"""Edits to other programs' settings files that leave all else in them as it was."""
