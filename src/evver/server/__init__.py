"""evver beside a pipeline: an HTTP service with a page, and an MCP server."""
