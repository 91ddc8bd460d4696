start: node server.js
env:
  PORT: ${port}
  HELPDESK_URL: ${service}
  DATA_DIR: ${storage}
send: {post: /chat, json: {conversation: "${conversation}", message: "${text}"}}
interrupt: {post: /cancel, json: {conversation: "${conversation}"}}
failed: '"type":"error"'
tool: create_ticket
