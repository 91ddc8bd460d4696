format: 1
about: Every shipped scenario once, and the controls on replay.
scenarios: all
controls: [WS-REPLAY-001]
budget: 15m
