format: 1
about: An interrupt that races the end of a run must be answered, whichever comes first.
exercises: [API-ANSWERS-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Done.
when:
  - {at: store/main/observation/marker, do: [interrupt]}
steps:
  - send: Ship it
  - settle
