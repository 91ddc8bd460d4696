format: 1
about: The agent is killed while an approved command runs, after its effect. The user rejects it.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - reach: deploying
  - kill
  - release: deploying
  - start
  - settle
  - reject
  - settle
  - send: What happened?
  - settle
