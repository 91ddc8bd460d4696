format: 1
about: When the provider's link is closed in mid-answer, the server asks again and keeps nothing of the first attempt.
exercises: [WS-STREAM-001, RUN-ENDS-001, EXPECT-001]
conversations:
  main:
    llm: {num_retries: 5, retry_min_wait: 1, retry_max_wait: 1}
    replies:
      - text: ["Let me ", {hold: never-sent}, "guess."]
      - text: ["It ", "is ", "42."]  # the retry
when:
  - {at: "frame/ui/delta", hold: first-words-shown}
steps:
  - connect: ui
  - send: What is the answer?
  - reach: first-words-shown
  - release: first-words-shown
  - reach: never-sent
  - {cut: provider, how: close}
  - heal: provider
  - settle
  - expect: {status: finished, sql: "FROM events WHERE kind = 'agent_message' AND text = 'It is 42.'", rows: 1}
