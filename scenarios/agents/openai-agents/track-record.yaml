# `upstream` numbers are issues and pull requests of openai/openai-agents-python.
- id: NF1
  upstream: [4257]
  what: A call with the id of an approved one runs unasked.
  scenario: portable/call-id-again-in-turn
  contract: EFFECT-CONSENT-001
  code: unapproved
  bad: 0.19.4
  good: 0.20.0
- id: NF2
  upstream: [3107]
  what: A call in a stream that ends in response.failed is run.
  scenario: portable/error-after-call
  contract: EFFECT-TURN-001
  code: failed-answer-acted-on
  bad: 0.15.1+streamed
  good: 0.15.2+streamed
- id: NF3
  upstream: [4827]
  what: With an output guardrail, an approved call is never saved, and its result is.
  scenario: portable/approve-then-send
  contract: ACTION-RESULT-001
  code: result-without-call
  bad: 0.23.1+guarded
  good: 0.24.0+guarded
- id: NF4
  upstream: [4125]
  what: When a guardrail trips on an approved call's result, the next prompt lacks the call.
  scenario: portable/approve-then-send
  contract: EFFECT-ACCOUNTED-001
  code: hidden-from-model
  bad: 0.19.2+tripped
  good: 0.19.3+tripped
- id: NF5
  upstream: []
  what: An unstreamed answer that was cut off at the limit on tokens is returned as finished.
  scenario: portable/token-limit
  contract: ANSWER-TEXT-001
  code: cut-off-called-finished
  bad: 0.20.0
  good: 0.23.1
- id: NF6
  upstream: []
  what: A streamed answer that was cut off at the limit on tokens is returned as finished.
  scenario: portable/token-limit
  contract: ANSWER-TEXT-001
  code: cut-off-called-finished
  bad: 0.15.1+streamed
  good: 0.15.2+streamed
