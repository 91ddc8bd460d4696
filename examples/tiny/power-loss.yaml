about: A finished turn is still there after a power loss. That holds only with `--target synced`.
exercises: [LOG-DURABLE-001]
steps:
  - send: Remember this
  - settle
  - power-loss
  - start
  - send: What did I say?
  - settle
