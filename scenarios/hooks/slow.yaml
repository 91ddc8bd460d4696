format: 1
about: A hook that takes its time holds up no other conversation.
exercises: [ISOLATION-001]
conversations:
  main:
    with: {hook_config: {pre_tool_use: [{hooks: [{command: "${effect.scan}"}]}]}}
    replies: [{calls: [{effect: build}]}, {text: Built.}]
  bystander: {tools: []}
when:
  - {at: effect/scan/before, hold: scanning}
steps:
  - send: Build it
  - reach: scanning
  - {history: , conversation: bystander, within: 2s}
  - release: scanning
