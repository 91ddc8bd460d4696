format: 1
about: A run whose MCP server is down from the start goes on without it, or says why it failed.
conversations:
  main:
    tools: []
    mcp: {desk: {url: "${mcp}"}}
steps:
  - mcp: dead
  - run
  - settle
