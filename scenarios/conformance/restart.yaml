about: A server that is started again finds its conversations.
conversations:
  main:
    replies:
      - text: One.
      - text: Two.
steps:
  - send: First
  - settle
  - kill
  - start
  - send: Second
  - settle
  - expect:
      sql: >-
        SELECT 1 FROM events WHERE kind = 'agent_message' AND text = 'Two.'
      rows: 1
