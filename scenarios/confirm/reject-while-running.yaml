format: 1
about: A rejection that comes while the approved tool is running must not give its action a second result.
exercises: [ACTION-RESULT-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, hold: deploying}]
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - reach: deploying
  - {reject: , background: too-late}
  - expect: {pending: too-late}  # it waits for the tool
  - release: deploying
  - join: too-late
  - settle
  - send: What happened?
