format: 1
about: The server dies after a result is stored, and before its state is. The model must still be told of the effect.
exercises: [EFFECT-ACCOUNTED-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
when:
  - {at: store/main/observation/base_state, do: [kill, start]}  # the first save after the tool has run
steps:
  - send: Ship it
  - settle
  - run
