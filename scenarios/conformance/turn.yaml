about: A message reaches the model, the status tells the run, and the events have both messages.
conversations:
  main:
    replies:
      - {text: The answer., hold: thinking}
steps:
  - send: The question
  - reach: thinking
  - wait: running
  - release: thinking
  - settle
  - expect:
      sql: >-
        SELECT 1 FROM events
        WHERE (kind, text) IN (('user_message', 'The question'), ('agent_message', 'The answer.'))
      rows: 2
  - expect:
      sql: >-
        SELECT 1 FROM prompt_messages WHERE role = 'user' AND contains(text, 'The question') LIMIT 1
      rows: 1
