about: A history is read whole, over all its pages, with the ids that its events have elsewhere.
conversations:
  main:
    replies:
      - text: One.
      - text: Two.
steps:
  - send: First
  - settle
  - send: Second
  - settle
  - {history: , page_size: 1}
  - expect:
      sql: >-
        SELECT 1 FROM events
        WHERE kind IN ('user_message', 'agent_message') AND text IN ('First', 'One.', 'Second', 'Two.')
      rows: 4
  - expect:
      sql: >-
        SELECT 1 FROM events, reads
        WHERE text IN ('First', 'One.', 'Second', 'Two.') AND via = 'rest' AND complete AND list_contains(ids, id)
      rows: 4
