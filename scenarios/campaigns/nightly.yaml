format: 1
about: All scenarios and controls, the providers, a sweep, and a fresh exploration each day.
scenarios: all
repeat: 2
controls: all
providers: all
sweeps: [delivery/one-turn]
explore:
  - {seed: daily, runs: 500}
budget: 2h
