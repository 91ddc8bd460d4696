format: 1
about: An action that the model chose before it saw a new message is dropped, and does not wait for approval.
exercises: [MSG-DELIVERY-001, EXPECT-001]
conversations:
  main:
    confirm: always
    replies: [{calls: [{effect: deploy}], hold: thinking}, {text: Then I will not.}]
steps:
  - send: Deploy it
  - reach: thinking
  - send: No, wait
  - release: thinking
  - settle
  - expect: {status: finished, effects: {deploy: 0}}
