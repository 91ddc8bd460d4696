# `upstream` numbers are issues and pull requests of google-gemini/gemini-cli.
- id: GF1
  upstream: [28693]
  what: A session cannot be loaded soon after it was made.
  scenario: portable/restart-at-rest
  contract: TURN-REPLAY-001
  code: load-failed
  bad: 0.53.0
  good: 0.72.0
