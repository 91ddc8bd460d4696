format: 1
about: A send whose answer is lost has still been taken. Its message is stored once, and its run goes ahead.
exercises: [LOG-DURABLE-001, EFFECT-ONCE-001, EXPECT-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Done.
steps:
  - {degrade: api, lose: answers}  # the request arrives; the link hangs up at the answer's first byte
  - send: Ship it
  - heal: api
  - settle
  - expect: {sql: "FROM calls WHERE op = 'send' AND outcome = 'unknown'", rows: 1}

  # The client cannot know what happened, so it reads the history instead of sending again.
  - history
  - expect: {sql: "FROM events WHERE kind = 'user_message'", rows: 1}
  - expect: {effects: {deploy: 1}, status: finished}
