start: node server.mjs
env:
  PORT: ${port}
  PAYMENTS_URL: ${service}
protocol: ai-sdk
send: {post: /api/chat}
tool: issue_refund
tool_with_approval: issue_large_refund
