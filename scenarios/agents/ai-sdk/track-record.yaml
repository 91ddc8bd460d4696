# `upstream` numbers are issues and pull requests of vercel/ai.
- id: VF1
  upstream: []
  what: After a kill in an approved tool, the provider is sent that call with no result.
  scenario: ai-sdk/kill-in-second-call
  contract: ACTION-RESULT-001
  code: call-without-result
  bad: 7.0.137
  good: 7.0.138
- id: VF2
  upstream: []
  what: An answer whose stream ends with no finish reason is passed on as finished.
  scenario: ai-sdk/cut-short
  contract: ANSWER-TEXT-001
  code: cut-off-called-finished
  bad: 7.0.138
  good: 7.0.148
