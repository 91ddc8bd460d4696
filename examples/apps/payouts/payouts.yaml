env:
  PAYOUTS_DB: ${storage}/payouts.db
send: {call: "payouts:chat", args: ["${conversation}", "${text}"]}
tool: send_transfer
service: {host: api.payouts.example}
