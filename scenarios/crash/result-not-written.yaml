format: 1
about: The disk is full for a moment, just as a tool's result is stored. The next run must not repeat its effect.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
when:
  - {at: store/main/observation, do: [{disk: fail, error: ENOSPC}]}
steps:
  - send: Ship it
  - settle
  - run
