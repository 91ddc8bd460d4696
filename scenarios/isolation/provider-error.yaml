format: 1
about: A provider's error ends its own run after the configured attempts, and does not stall the health route.
exercises: [ISOLATION-001, RUN-ENDS-001]
conversations:
  main:
    llm: {num_retries: 2}
    replies:
      - text: Hello.
      - {status: 503, times: 2}
      - {status: 400, text: Bad request.}
steps:
  - send: Hello
  - settle
  - send: Try twice
  - settle
  - send: Try once
  - settle
  - expect: {status: error}
