format: 1
about: An MCP server is slow, dies under a call, and comes back.
exercises: [MCP-TOOLS-001, EFFECT-ONCE-001]
conversations:
  main:
    tools: []
    replies:
      - calls: [{effect: quote, via: mcp}]
      - calls: [{effect: pay, via: mcp, hold: paid}]
      - {calls: [{effect: receipt, via: mcp}], hold: thinking}
      - calls: [{effect: receipt, via: mcp}]
      - text: Done.
when:
  - {at: provider/main/1, do: [mcp: slow]}
  - {at: mcp/call, hold: calling}
steps:
  - send: Pay it
  - reach: calling
  - release: calling
  - history
  - mcp: healthy
  - reach: paid
  - mcp: dead
  - reach: thinking
  - mcp: restarted
  - release: thinking
