"""The workspace as an MCP server."""
