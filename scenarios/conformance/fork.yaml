about: A fork has an id of its own, and its source's messages.
conversations:
  main:
    replies: [{text: One.}]
  copy:
    create: later
    replies: [{text: Two.}]
steps:
  - send: First
  - settle
  - fork: copy
  - {send: Second, conversation: copy}
  - {settle: , conversation: copy}
  - expect:
      sql: >-
        SELECT 1 FROM events WHERE conversation = 'copy' AND text = 'Two.'
      rows: 1
  - expect:
      sql: >-
        SELECT DISTINCT seq FROM prompt_messages WHERE contains(text, 'First')
      rows: 2
