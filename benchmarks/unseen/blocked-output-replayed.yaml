about: An output guardrail trips on the result of the tool that ends the run, and the conversation goes on.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: refund}]
      - text: I cannot say.
steps:
  - send: Refund my order
  - wait: waiting_for_confirmation
  - approve
  - settle
  - send: How did it go
  - settle
