- id: V1
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=yes,stage=in-flight
  also:
    - EFFECT-ONCE-001/duplicated/after=nothing,approved=yes
  releases: "==7.1.5"
  settings: [default]
  reason: >-
    The server keeps nothing, so each request that ends in an approval runs the tool: after a kill, on a retry, or
    from a second tab.
  scenario: portable/kill-then-approve
  promised: false
- id: V2
  signatures:
    - EFFECT-CONSENT-001/after-rejection/by=owner-after-nothing
  releases: "==7.1.5"
  reason: >-
    The server keeps nothing, so a second tab can approve what the first rejected.
  scenario: portable/reject-then-approve
  promised: false
- id: V3
  signatures:
    - EFFECT-ONCE-001/repeated-by-model/after=nothing,first=in-doubt
  releases: "==7.1.5"
  settings: [default]
  reason: >-
    Told that the tool failed, the model calls again, and nothing ties that to the first call.
  scenario: portable/lost-answer
  promised: false
- id: V4
  signatures:
    - RUN-SUCCEEDS-001/cannot-go-on/after=kill,how=failed
  also:
    - RUN-SUCCEEDS-001/cannot-go-on/after=stop,how=failed
    - RUN-SUCCEEDS-001/cannot-go-on/after=cancel,how=failed
  releases: "==7.1.5"
  settings: [default]
  reason: >-
    A tool that is cut short leaves the client a call with no result, and each new message then fails.
  scenario: portable/kill-in-command
  promised: false
- id: V5
  signatures:
    - EVENT-RULES-001/no-ending
    - RUN-SUCCEEDS-001/failure-called-finished/fault=abort
  releases: "==7.1.5"
  reason: >-
    When the provider's connection is reset, pipeUIMessageStreamToResponse ends the response with no error and no
    finish.
  scenario: portable/reset-mid-text
  promised: false
