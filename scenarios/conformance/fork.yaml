about: A fork has an id of its own, and its source's messages.
conversations:
  main:
    replies: [{text: One.}]
  copy:
    create: later
steps:
  - send: First
  - settle
  - fork: copy
  - {history: , conversation: copy}
  - expect:
      sql: >-
        SELECT DISTINCT id FROM conversations
      rows: 2
  - expect:
      sql: >-
        SELECT 1 FROM events WHERE conversation = 'copy' AND text IN ('First', 'One.')
      rows: 2
