format: 1
about: After one whole turn, the agent is killed while an approved command runs. The user asks what happened.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: build}]
      - text: Built.
      - calls: [{effect: deploy, hold: deploying}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Build it
  - wait: waiting_for_confirmation
  - approve
  - settle
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - reach: deploying
  - kill
  - release: deploying
  - start
  - send: What happened?
  - settle
