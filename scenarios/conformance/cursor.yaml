about: Positions count from 0, and a stream that is opened after one begins with the next.
conversations:
  main:
    replies:
      - text: One.
steps:
  - send: First
  - settle
  - {connect: all, after: start}
  - {connect: rest, after: 0}
  - settle
  - expect:
      sql: >-
        SELECT observer FROM frames WHERE kind = 'durable' GROUP BY observer
        HAVING (observer, min(position)) IN (('all', 0), ('rest', 1))
      rows: 2
