format: 1
about: The server is killed under a sub-agent's effect, which is not repeated.
exercises: [EFFECT-ONCE-001, EFFECT-ACCOUNTED-001]
conversations:
  main:
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Rotate the logs, subagent_type: general-purpose}}]
      - {for: subagent, calls: [{effect: rotate, hold: rotated}]}
      - text: The helper was cut short.
steps:
  - send: Have a helper rotate the logs
  - reach: rotated
  - kill
  - release: rotated
  - start
  - send: What happened?
