format: 1
about: The list of conversations is answered while a sub-agent waits for its model.
exercises: [ISOLATION-001]
conversations:
  main:
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Count the files, subagent_type: general-purpose}}]
      - {text: Seven., hold: counting}
      - text: There are seven.
steps:
  - send: Have a helper count the files
  - reach: counting
  - {request: GET /api/conversations/search, within: 8s}
  - release: counting
  - settle
