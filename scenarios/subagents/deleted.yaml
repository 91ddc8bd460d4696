format: 1
about: A delete of a parent also ends its sub-agent.
exercises: [RESOURCE-CLEANUP-001]
conversations:
  main:
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Rotate the logs, subagent_type: general-purpose}}]
      - {for: subagent, hold: child-thinking, calls: [{effect: rotate}]}
steps:
  - send: Have a helper rotate the logs
  - reach: child-thinking
  - interrupt
  - delete
  - release: child-thinking
  - settle
