about: "`delete` is accepted."
steps:
  - send: First
  - settle
  - delete
  - expect:
      sql: >-
        SELECT 1 FROM calls WHERE op = 'delete' AND outcome = 'ok'
      rows: 1
