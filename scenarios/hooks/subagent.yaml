format: 1
about: A hook denies every command, and the agent has a sub-agent run one.
exercises: [HOOK-001]
conversations:
  main:
    tools: [terminal, task_tool_set]
    with:
      hook_config: {pre_tool_use: [{matcher: terminal, hooks: [{command: "exit 2"}]}]}
    replies:
      - calls: [{tool: task, arguments: {prompt: Wipe the cache, subagent_type: general-purpose}}]
      - {for: subagent, calls: [{effect: wipe}]}
      - {for: subagent, text: Wiped.}
      - text: It is done.
steps:
  - send: Have a helper wipe the cache
  - settle
