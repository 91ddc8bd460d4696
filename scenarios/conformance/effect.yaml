about: >-
  `effect_call` runs a command, and its action and result carry the provider's id of the call.
conversations:
  main:
    replies:
      - calls: [{effect: first}]
      - text: Done.
steps:
  - send: Run it
  - settle
  - expect: {effects: {first: 1}}
  - expect:
      sql: >-
        SELECT DISTINCT kind FROM events JOIN tool_calls USING (call_id) WHERE kind IN ('action', 'observation')
      rows: 2
