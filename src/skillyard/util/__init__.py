"""Plumbing that knows nothing of skills: git, programs, globs, line ends, folders and wording."""
