format: 1
about: A shutdown ends while a sub-agent waits for its model.
exercises: [RESOURCE-CLEANUP-001]
conversations:
  main:
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Rotate the logs, subagent_type: general-purpose}}]
      - {for: subagent, hold: child-thinking, text: Rotated.}
steps:
  - send: Have a helper rotate the logs
  - reach: child-thinking
  - {stop: , within: 25s}
  - release: child-thinking
