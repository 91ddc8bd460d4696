about: >-
  `reject` is accepted, the call has no effect, and a log that has the call says that it was not made.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: first}]
steps:
  - send: Run it
  - {wait: waiting_for_confirmation, within: 10s}
  - reject
  - settle
  - expect: {effects: {first: 0}}
  - expect:
      sql: >-
        SELECT 1 FROM calls WHERE op = 'reject' AND outcome = 'ok'
      rows: 1
  - expect:
      sql: >-
        SELECT call_id FROM events WHERE kind IN ('action', 'observation')
        EXCEPT SELECT call_id FROM events WHERE kind IN ('rejection', 'tool_error')
      rows: 0
