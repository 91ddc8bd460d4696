about: Each conversation has its own id, and gets its own replies.
conversations:
  main:
    replies: [{text: For main.}]
  other:
    replies: [{text: For the other.}]
steps:
  - {send: From the other, conversation: other}
  - {settle: , conversation: other}
  - send: From main
  - settle
  - expect:
      sql: >-
        SELECT DISTINCT conversation FROM requests
        WHERE (conversation, text) IN (('main', 'For main.'), ('other', 'For the other.'))
      rows: 2
  - expect:
      sql: >-
        SELECT 1 FROM events WHERE conversation = 'main' AND kind = 'agent_message'
      rows: 1
  - conversation: other
    expect:
      sql: >-
        SELECT 1 FROM events
        WHERE (conversation, text) IN (('main', 'For main.'), ('other', 'For the other.'))
      rows: 2
