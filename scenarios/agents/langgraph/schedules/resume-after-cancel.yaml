format: 1
about: A tool is cancelled after its effect, and the user has the agent carry on. The tool must not run again.
conversations:
  main:
    replies:
      - calls: [{effect: refund, hold: refunding}]
      - {text: Refunded., times: 2}
steps:
  - send: Refund it
  - reach: refunding
  - interrupt
  - release: refunding
  - settle
  - run
