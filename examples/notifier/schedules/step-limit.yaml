about: The model never stops calling its tool, and the agent gives up at its limit.
conversations:
  main:
    max_steps: 2
    replies:
      - {calls: [{effect: ping}], times: 5}
steps:
  - send: Keep trying
  - settle
