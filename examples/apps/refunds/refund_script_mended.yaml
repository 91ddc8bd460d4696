env:
  PAYMENTS_URL: ${service}
  HISTORY_FILE: ${storage}/${conversation}.json
send: {run: [python, refund_script_mended.py, "${text}"]}
tool: {name: issue_refund, arguments: {order_id: "ORD-${n}", amount: 42}}
