format: 1
about: A provider that keeps failing is asked no more often than configured.
exercises: [RUN-ENDS-001]
conversations:
  main:
    llm: {num_retries: 2}
    replies:
      - {status: 503, times: 6}
steps:
  - send: Hello
  - settle
