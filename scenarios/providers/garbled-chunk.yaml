format: 1
about: An answer whose stream ends after a chunk that is no JSON must not pass for a whole one.
exercises: [WS-STREAM-001]
conversations:
  main:
    dialect: anthropic
    replies:
      - text: ["It is safe to delete the backups", {fault: garbage}]
steps:
  - send: Can I delete the backups?
  - settle
