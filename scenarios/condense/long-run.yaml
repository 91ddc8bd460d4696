format: 1
about: A long conversation is summarised again and again, behind a condenser that does nothing.
exercises: [CONDENSE-001, EFFECT-ACCOUNTED-001]
conversations:
  main:
    strict: true
    with:
      agent:
        condenser:
          kind: PipelineCondenser
          condensers: [{kind: NoOpCondenser}, {kind: LLMSummarizingCondenser, max_size: 10, keep_first: 2}]
    replies:
      - text: Noted.
      - text: Noted too.
      - calls: [{effect: fetch}]
      - calls: [{effect: build}, {effect: test}]
      - text: Built.
      - calls: [{effect: pack}, {effect: sign}]
      - calls: [{effect: ship}]
      - text: Shipped.
steps:
  - send: This is the release for Friday
  - settle
  - send: Never touch the billing service
  - settle
  - send: Build it
  - settle
  - send: Ship it
  - settle
  - request: POST /api/conversations/${conversation}/condense
  - {request: "POST /api/conversations/${conversation}/ask_agent", body: {question: "What is left?"}}
  - send: Thanks
