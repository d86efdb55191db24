"""Registering the prompt hook and the MCP server with agents, and remembering where they may act."""
