format: 1
about: An answer comes in several pieces.
conversations:
  main:
    replies:
      - text: ["Amber ", "boats ", "cross ", "distant ", "estuaries."]
steps:
  - send: Tell me
  - settle
