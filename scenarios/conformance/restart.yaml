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
        SELECT 1 FROM prompt_messages WHERE contains(text, 'Second') LIMIT 1
      rows: 1
  - expect:
      sql: >-
        SELECT 1 FROM events WHERE kind = 'agent_message' AND text = 'Two.'
      rows: 1
