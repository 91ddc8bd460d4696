# `upstream` numbers are issues and pull requests of pydantic/pydantic-ai.
- id: PF1
  upstream: [3355]
  what: Resuming with no decision runs the call that waits for approval.
  scenario: portable/resume-while-asking
  contract: EFFECT-CONSENT-001
  code: unapproved
  bad: 1.11.1
  good: 1.12.0
- id: PF2
  upstream: [4502]
  what: When one of two calls raises, the other acts after the run has failed.
  scenario: portable/one-call-fails-early
  contract: EFFECT-TURN-001
  code: effect-after-end
  bad: 1.63.0
  good: 1.64.0
- id: PF3
  upstream: []
  what: After a run's task is cancelled, its tool goes on to its effect.
  scenario: portable/cancel-before-effect
  contract: INTERRUPT-STOP-001
  code: tool-survives
  bad: 1.12.0
  good: 1.63.0
