about: >-
  The model's call causes its effect, or waits for an approval, and its action and result carry the provider's id of it.
conversations:
  main:
    replies:
      - calls: [{effect: first}]
      - text: Done.
steps:
  - send: Run it
  - settle
  - expect:
      sql: >-
        SELECT 'the effect' FROM effects WHERE happened_seq IS NOT NULL
        UNION SELECT 'the effect' FROM statuses WHERE status = 'waiting_for_confirmation'
      rows: 1
  - expect:
      sql: >-
        SELECT kind FROM effects, (VALUES ('action'), ('observation')) AS wanted(kind)
        EXCEPT SELECT kind FROM events JOIN tool_calls USING (call_id)
      rows: 0
