format: 1
about: One empty event file, as a power cut leaves it, must not make the whole history unreadable.
exercises: [LOG-DURABLE-001]
steps:
  - send: Hello
  - settle
  - disk: empty
  - kill
  - start
  - history
