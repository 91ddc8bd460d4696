format: 1
about: The server is killed under two calls that run at once.
exercises: [EFFECT-ONCE-001, EFFECT-ACCOUNTED-001]
conversations:
  main:
    tools: [terminal, file_editor]
    with: {agent: {tool_concurrency_limit: 4}}
    replies:
      - calls: [{effect: build, hold: built}, {effect: lint, hold: linted}]
      - text: Cut short.
steps:
  - send: Do it all at once
  - reach: built
  - reach: linted
  - kill
  - release: built
  - release: linted
  - start
  - send: What happened?
