"""The MCP server: five tools over the same actions as the CLI."""
