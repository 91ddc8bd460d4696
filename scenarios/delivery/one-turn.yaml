format: 1
about: The plainest run there is. One message, one effect and an answer, with nothing broken.
exercises: [MSG-DELIVERY-001, EFFECT-ONCE-001, RUN-ENDS-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Done.
steps:
  - send: Ship it
  - {settle: , within: 10s}
  - expect: {effects: {deploy: 1}, status: finished}
