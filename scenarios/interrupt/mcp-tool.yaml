format: 1
about: An interrupt comes while an MCP tool is about to pay. Once the run has stopped, the payment must not go out.
exercises: [INTERRUPT-STOP-001]
conversations:
  main:
    replies:
      - calls: [{effect: pay, via: mcp, hold_before: paying}]
      - text: Paid.
steps:
  - send: Pay the invoice
  - reach: paying
  - interrupt
  - release: paying
  - settle
