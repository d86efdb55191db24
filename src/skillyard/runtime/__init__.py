"""Hosts skills for a model, and runs a small agent on them. The public names are exported by `skillyard`."""
