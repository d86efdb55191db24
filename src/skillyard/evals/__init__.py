"""Runs a skill's eval cases on an agent, to tell whether it fires and whether it helps."""
