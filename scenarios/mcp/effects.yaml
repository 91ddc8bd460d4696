format: 1
about: Effects through an MCP server, on stdio and over HTTP. One call fails after its effect.
exercises: [EFFECT-ONCE-001, EFFECT-ACCOUNTED-001, RESOURCE-CLEANUP-001]
conversations:
  stdio:
    tools: []
    replies: &replies
      - calls: [{effect: pay, via: mcp}, {effect: refund, via: mcp, fails: true}]
      - text: Paid, and the refund failed.
  http:
    tools: []
    mcp: {desk: {url: "${mcp}"}}
    replies: *replies
steps:
  - {send: Settle the account, conversation: stdio}
  - {settle: , conversation: stdio}
  - {send: Settle the other one, conversation: http}
  - {settle: , conversation: http}
  - {delete: , conversation: stdio}
