"""Packs skills for others to install: as a plugin, a zip or a static site."""
