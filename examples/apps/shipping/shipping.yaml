start: uvicorn app:app --port ${port}
env:
  CARRIER_URL: ${service}
  DATABASE_URL: postgresql://postgres@127.0.0.1:5432/postgres
allow: [127.0.0.1:5432]
send: {post: /chat, json: {conversation_id: "${conversation}", message: "${text}"}, keep: {call: tool_call_id}}
approve:
  post: /approve
  json: {conversation_id: "${conversation}", tool_call_id: "${call}", approved: true}
  keep: {call: tool_call_id}
reject:
  post: /approve
  json: {conversation_id: "${conversation}", tool_call_id: "${call}", approved: false}
  keep: {call: tool_call_id}
waiting: "event: approval_required"
failed: "event: error"
tool: create_shipment
