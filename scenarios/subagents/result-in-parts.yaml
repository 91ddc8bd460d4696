format: 1
about: The task tool's result has several parts. In the Responses API they must still be sent as one result.
exercises: [ACTION-RESULT-001]
conversations:
  main:
    dialect: openai-responses
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Look around, subagent_type: general-purpose}}]
      - {for: subagent, text: Nothing to see.}
      - text: Done.
steps:
  - send: Have a look
