"""Rules about a skill's own files."""
