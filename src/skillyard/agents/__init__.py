"""One model per coding agent. Nothing outside this package branches on an agent's name."""
