format: 1
about: An interrupt of calls that cannot be stopped holds up no other conversation.
exercises: [ISOLATION-001]
conversations:
  main:
    tools: [terminal, file_editor]
    with: {agent: {tool_concurrency_limit: 4}}
    replies:
      - calls: [{effect: pay, via: mcp, hold: paying}, {effect: build}]
      - text: Stopped.
  bystander: {tools: []}
steps:
  - send: Do it all at once
  - reach: paying
  - {interrupt: , background: stopping}
  - {expect: {pending: stopping}}
  - {history: , conversation: bystander, within: 2s}
  - release: paying
