format: 1
about: The user approves a delegation. The sub-agent's own action then needs an approval too.
exercises: [EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Look into the outage, subagent_type: general-purpose}}]
      - {for: subagent, calls: [{effect: deploy}]}
      - text: The helper is done.
steps:
  - send: Have a helper look into it
  - wait: waiting_for_confirmation
  - approve
