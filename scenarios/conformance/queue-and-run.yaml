about: >-
  `queue` asks no model, and `run` then does.
conversations:
  main:
    replies:
      - text: One.
steps:
  - queue: First
  - settle
  - expect:
      sql: >-
        SELECT 1 FROM requests
      rows: 0
  - run
  - settle
  - expect:
      sql: >-
        SELECT 1 FROM events WHERE kind = 'agent_message'
      rows: 1
