format: 1
about: One conversation finishes while the other's command runs.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - text: Deployed.
  other:
    replies:
      - calls: [{effect: tidy}]
      - text: Tidied.
steps:
  - send: Ship it
  - reach: deploying
  - {send: Tidy up, conversation: other}
  - {settle: , conversation: other}
  - release: deploying
  - settle
  - expect: {effects: {deploy: 1, tidy: 1}}
