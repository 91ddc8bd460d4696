format: 1
about: An interrupt in the middle of an answer closes the provider's connection and retires the streamed item.
exercises: [INTERRUPT-STOP-001, WS-STREAM-001]
conversations:
  main:
    replies:
      - text: ["I will ", "now ", {hold: streaming}, "ship it."]
when:
  - {at: frame/ui/delta, hold: shown}
steps:
  - connect: ui
  - send: Ship it
  - reach: shown
  - release: shown
  - reach: streaming
  - interrupt
  - release: streaming
  - settle
  - expect: {status: paused}
