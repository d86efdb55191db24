"""The console and the MCP server for a team, over one git checkout."""
