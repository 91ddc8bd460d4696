format: 1
about: A create that is refused for a bad setting leaves no folder and no process.
exercises: [RESOURCE-CLEANUP-001]
conversations:
  main: {}
  refused: {create: later, llm: {temperature: hot}}
steps:
  - create: refused
  - send: Hello
  - settle
