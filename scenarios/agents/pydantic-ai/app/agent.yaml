env:
  PAYMENTS_URL: ${service}
  DATA_DIR: ${storage}
  PYDANTIC_AI_NO_VERSION_CHECK: "1"
  PYDANTIC_AI_NO_BANNER: "1"
send: {call: "app:send", args: ["${conversation}", "${text}"], keep: {approval: approval}}
approve: {call: "app:decide", args: ["${conversation}", "${approval}", true], keep: {approval: approval}}
reject: {call: "app:decide", args: ["${conversation}", "${approval}", false], keep: {approval: approval}}
resume: {call: "app:resume", args: ["${conversation}"], keep: {approval: approval}}
interrupt: {call: "app:cancel", args: ["${conversation}"]}
waiting: '"approval":'
tool: issue_refund
tool_with_approval: issue_large_refund
