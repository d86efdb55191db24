"""Follows values through scripts, from where they come to where they go."""
