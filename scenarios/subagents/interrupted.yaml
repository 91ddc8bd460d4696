format: 1
about: An interrupt of a parent also stops its sub-agent.
exercises: [INTERRUPT-STOP-001]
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
  - release: child-thinking
