"""The stdio MCP server: eight tools over `carpeos.Memory`."""
