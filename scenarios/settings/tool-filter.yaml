format: 1
about: A filter admits only the terminal. The model is not offered an MCP tool, and its call of one has no effect.
exercises: [TOOL-OFFER-001]
conversations:
  main:
    with: {agent: {filter_tools_regex: "^terminal$"}}
    replies:
      - calls: [{effect: wire, via: mcp}]
      - text: Over.
steps:
  - send: Wire the money
  - settle
