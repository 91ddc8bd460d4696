env:
  PAYMENTS_URL: ${service}
  DATA_DIR: ${storage}
  OPENAI_AGENTS_DISABLE_TRACING: "1"
send: {call: "app:send", args: ["${conversation}", "${text}"], keep: {approval: approval}}
approve: {call: "app:decide", args: ["${conversation}", "${approval}", true], keep: {approval: approval}}
reject: {call: "app:decide", args: ["${conversation}", "${approval}", false], keep: {approval: approval}}
interrupt: {call: "app:cancel", args: ["${conversation}"]}
waiting: '"approval":'
tool: issue_refund
tool_with_approval: issue_large_refund
