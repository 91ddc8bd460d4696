format: 1
about: The nightly campaign, with more repeats, more sweeps and a long exploration.
scenarios: all
repeat: 5
controls: all
providers: all
sweeps: [delivery/one-turn, delivery/two-turns, confirm/approve-and-reject, interrupt/between-calls]
explore:
  - {seed: 1, runs: 500}
  - {seed: daily, runs: 3000}
budget: 5h
