"""An MCP server whose one real tool causes an effect."""
