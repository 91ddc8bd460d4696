about: >-
  `reject` is accepted, and is read as a rejection.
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
        SELECT 1 FROM events JOIN tool_calls USING (call_id) WHERE kind = 'rejection'
      rows: 1
