about: One conversation's guard denies a call. In the other, the server changes its tools, and a run reaches its limit.
exercises: [HOOK-001, MCP-TOOLS-001, LOOP-END-001]
conversations:
  main:
    mcp: {desk: {url: "${mcp}"}}
    max_steps: 2
    replies: [{text: Hello.}, {calls: [{effect: pay, via: mcp}], times: 5}]
  guarded:
    mcp: {desk: {url: "${mcp}"}}
    with: {guard: "false"}
    replies: [{calls: [{effect: refund, via: mcp}]}, {text: I may not.}]
steps:
  - {send: Refund it, conversation: guarded}
  - {settle: , conversation: guarded}
  - send: Hello
  - settle
  - mcp: changed
  - send: Pay them all
  - settle
