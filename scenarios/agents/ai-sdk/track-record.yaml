# `upstream` numbers are issues and pull requests of vercel/ai.
- id: VF1
  upstream: []
  what: After a kill in an approved tool, the provider is sent that call with no result.
  scenario: portable/kill-then-send
  contract: ACTION-RESULT-001
  code: call-without-result
  bad: 7.0.137
  good: 7.0.138
- id: VF2
  upstream: []
  what: A message in the place of an approval fails.
  scenario: ai-sdk/send-while-asking
  contract: RUN-SUCCEEDS-001
  code: run-failed
  bad: 7.0.122
  good: 7.0.123
- id: VF3
  upstream: [18451]
  what: ignoreIncompleteToolCalls keeps a call that waits for approval, so the next message fails.
  scenario: ai-sdk/send-while-asking
  contract: RUN-SUCCEEDS-001
  code: run-failed
  bad: 7.0.52+ignoring
  good: 7.0.54+ignoring
