format: 1
about: Calls of each kind run at once, and finish in another order than they were made in.
exercises: [EFFECT-ONCE-001, EFFECT-ACCOUNTED-001, EXPECT-001]
conversations:
  main:
    tools: [terminal, file_editor]
    with: {agent: {tool_concurrency_limit: 4}}
    replies:
      - calls: [{effect: build, hold: built}, {effect: lint, hold: linted, fails: true}, {effect: note, via: file}]
      - text: Done.
steps:
  - send: Do it all at once
  - reach: built
  - reach: linted
  - release: linted
  - release: built
  - settle
  - expect: {effects: {build: 1, lint: 1, note: 1}}
