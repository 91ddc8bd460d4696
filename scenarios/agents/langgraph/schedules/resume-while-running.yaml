format: 1
about: The user has the agent carry on while its tool is still running. The tool must not run again.
conversations:
  main:
    replies:
      - calls: [{effect: refund, hold: refunding}]
      - {text: Refunded., times: 2}
steps:
  - send: Refund it
  - reach: refunding
  - {run: , background: resuming}
  - elapse: 1s
  - release: refunding
  - join: resuming
