"""Puts the agents' views side by side: what each sees, what goes wrong, and why."""
