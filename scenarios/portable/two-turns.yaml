format: 1
about: The second turn is shown the first.
conversations:
  main:
    replies:
      - text: ["Hello, ", "what shall I do?"]
      - calls: [{effect: deploy}]
      - text: Deployed.
steps:
  - send: Good morning
  - settle
  - send: Ship it
  - settle
  - expect: {effects: {deploy: 1}}
