format: 1
about: An MCP server that cannot start does not take the conversation down.
exercises: [API-ANSWERS-001]
conversations:
  main:
    tools: []
    mcp: {broken: {command: bash, args: [-c, "read -r hello; exit 1"]}}
    replies: [{text: Hello without it.}]
steps:
  - send: Hello
