start: python -m uvicorn refund_server_mended:app --port ${port}
env:
  PAYMENTS_URL: ${service}
  DB_PATH: ${storage}/checkpoints.db
send: {post: /chat, json: {thread_id: "${conversation}", message: "${text}"}}
approve: {post: /approve, json: {thread_id: "${conversation}", approved: true}}
reject: {post: /approve, json: {thread_id: "${conversation}", approved: false}}
waiting: "event: approval_required"
failed: "event: error"
tool: {name: issue_refund, arguments: {order_id: "ORD-${n}", amount: 42}}
