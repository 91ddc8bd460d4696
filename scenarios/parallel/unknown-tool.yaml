format: 1
about: One call of an answer names a tool that does not exist. The model must still get each result after its call.
exercises: [ACTION-RESULT-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}, {tool: no_such_tool}, {effect: deploy}]
      - text: Done.
steps:
  - send: Build and deploy
  - settle
