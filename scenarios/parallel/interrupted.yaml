format: 1
about: An interrupt stops all the calls that run at once.
exercises: [INTERRUPT-STOP-001]
conversations:
  main:
    tools: [terminal, file_editor]
    with: {agent: {tool_concurrency_limit: 4}}
    replies:
      - calls: [{effect: build, hold_before: building}, {effect: lint, hold_before: linting}]
      - text: Stopped.
steps:
  - send: Do it all at once
  - reach: building
  - reach: linting
  - interrupt
  - release: building
  - release: linting
  - settle
  - send: What happened?
