format: 1
about: A delete that must wait for a tool holds up no other conversation.
exercises: [ISOLATION-001]
conversations:
  doomed:
    terminal: subprocess
    replies: [{calls: [{effect: backup, hold: backing-up}]}]
  other: {tools: []}
steps:
  - {send: Back it up, conversation: doomed}
  - reach: backing-up
  - {delete: , conversation: doomed, background: deleting}
  - {expect: {pending: deleting}}
  - {history: , conversation: other, within: 8s}
  - release: backing-up
  - join: deleting
