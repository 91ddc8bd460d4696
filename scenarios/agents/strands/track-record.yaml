# `upstream` numbers are issues and pull requests of strands-agents/sdk-python.
- id: SF1
  upstream: [859]
  what: After a kill in a tool, the next prompt has a call with no result.
  scenario: portable/kill-in-command
  contract: ACTION-RESULT-001
  code: call-without-result
  bad: 1.14.0
  good: 1.15.0
- id: SF2
  upstream: []
  what: A message during a tool starts a second run, which puts a message between that call and its result.
  scenario: portable/send-in-command
  contract: ACTION-RESULT-001
  code: result-out-of-place
  bad: 1.14.0
  good: 1.30.0
