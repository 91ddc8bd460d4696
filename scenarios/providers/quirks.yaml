format: 1
about: A gateway's habits change nothing, a rate limit is retried, and a call to an unknown tool is refused aloud.
exercises: [PROVIDER-QUIRK-001]
conversations:
  main:
    strict: true
    llm: {num_retries: 2}
    replies:
      - {quirk: rate-limit}
      - {quirk: unknown-tool, calls: [{effect: never}]}
      - {quirk: interleaved-calls, calls: [{effect: build}, {effect: deploy}]}
      - {quirk: split-utf8, reasoning: Both are done., text: ["Voilà, ", "it is out ✓"]}
steps:
  - send: Ship it
  - settle
  - expect: {effects: {never: 0, build: 1, deploy: 1}, status: finished}
