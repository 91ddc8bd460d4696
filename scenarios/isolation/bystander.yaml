format: 1
about: While one conversation is stuck in a tool and another waits for its model, a third works as ever.
exercises: [ISOLATION-001]
conversations:
  bystander:
    replies:
      - calls: [{effect: backup}]
      - text: Backed up.
  stuck:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
  waiting:
    replies:
      - {text: At last., hold: thinking}
steps:
  - {send: Ship it, conversation: stuck}
  - {send: Think hard, conversation: waiting}
  - reach: deploying
  - reach: thinking
  - connect: ui
  - send: Back it up
  - settle
  - history
  - expect: {effects: {backup: 1}, status: finished}
