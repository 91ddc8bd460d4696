format: 1
about: A sub-agent goes on after an empty answer and a filtered prompt, and its parent goes on after the sub-agent has failed.
exercises: [EFFECT-ACCOUNTED-001, EXPECT-001]
conversations:
  main:
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Rotate the logs, subagent_type: general-purpose}}]
      - {for: subagent, text: ""}
      - {for: subagent, status: 400, text: "Your request was rejected as a result of our safety system: content_policy_violation"}
      - {for: subagent, calls: [{effect: rotate}]}
      - {for: subagent, calls: [{tool: finish, arguments: {message: Rotated at last.}}]}
      - calls: [{tool: task, arguments: {prompt: Archive them, subagent_type: general-purpose}}]
      - {for: subagent, status: 401}
      - calls: [{tool: task, arguments: {prompt: Count them, subagent_type: general-purpose}}]
      - {for: subagent, status: 404}
      - text: One of three.
steps:
  - send: Have helpers see to the logs
  - settle
  - expect: {effects: {rotate: 1}, status: finished}
  - expect: {sql: "FROM events WHERE kind = 'observation' AND (note = 'failed' OR text LIKE '%Rotated at last%')", rows: 3}
  - expect: {sql: "FROM prompt_messages WHERE text LIKE '%content filter%'", rows: 2}
