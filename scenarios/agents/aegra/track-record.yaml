# `upstream` numbers are issues and pull requests of aegra/aegra.
- id: AF1
  upstream: [474]
  what: A shutdown in worker mode ends a run as interrupted, and it never resumes.
  scenario: portable/stop-in-command
  contract: RUN-ENDS-001
  code: never-resumed
  bad: 0.10.3
  good: 0.10.4
- id: AF2
  upstream: [499]
  what: A deleted thread's history returns when its id is used again.
  scenario: aegra/create-again
  contract: CROSSTALK-001
  code: foreign-text
  bad: 0.10.3
  good: 0.10.4
- id: AF3
  upstream: [448]
  what: A run's interrupt_before is ignored, and the tool runs.
  scenario: aegra/breakpoint
  contract: EFFECT-CONSENT-001
  code: unapproved
  bad: 0.9.24
  good: 0.9.25
