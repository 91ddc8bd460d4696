# `upstream` numbers are issues and pull requests of google/adk-python.
- id: KF1
  upstream: []
  what: An approval after a rejection runs the tool.
  scenario: portable/reject-then-approve
  contract: EFFECT-CONSENT-001
  code: after-rejection
  bad: 2.11.0
  good: 2.12.0
- id: KF2
  upstream: []
  what: Hanging up on /run leaves the provider's connection open.
  scenario: adk/drop-unstreamed
  contract: INTERRUPT-STOP-001
  code: provider-open
  bad: 2.1.0
  good: 2.2.0
- id: KF3
  upstream: [3971]
  what: After a disconnect during a tool, the provider gets a call with no result.
  scenario: portable/cancel-in-command
  contract: ACTION-RESULT-001
  code: call-without-result
  bad: 1.21.0
  good: 1.22.0
