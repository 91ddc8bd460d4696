format: 1
about: An MCP server replaces one of its tools under a conversation.
exercises: [MCP-TOOLS-001]
conversations:
  main:
    tools: []
    replies: [{text: Hello.}, {calls: [{effect: pay, via: mcp}]}, {text: Paid.}]
steps:
  - send: Hello
  - settle
  - mcp: changed
  - send: Pay it
