"""One family of rules in each module."""
