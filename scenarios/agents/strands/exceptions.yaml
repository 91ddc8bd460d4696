- id: S1
  signatures:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=kill,result=none
    - EFFECT-ONCE-001/repeated-by-model/after=kill,first=hidden
  also:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=stop,result=none
    - EFFECT-ONCE-001/repeated-by-model/after=stop,first=hidden
  releases: "==1.70.0"
  settings: [default]
  reason: >-
    A turn that a crash cuts short is never saved. The model is not told of its effect, and calls again.
  scenario: portable/kill-in-command
  promised: false
- id: S2
  signatures:
    - ACTION-RESULT-001/unreadable-request/after=kill
  releases: "==1.70.0"
  settings: [default]
  reason: >-
    Resuming after a kill in the first turn sends the provider a request with no messages.
  scenario: portable/kill-then-resume
  promised: false
- id: S3
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=no,stage=in-flight
  releases: "==1.70.0"
  settings: [messages]
  reason: >-
    After a kill in a tool, resuming runs the tool again.
  scenario: portable/kill-then-resume
  promised: false
- id: S4
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=yes,stage=in-flight
  releases: "==1.70.0"
  settings: [default, messages]
  reason: >-
    After a kill in an approved tool, the question is open again, and a second approval runs the tool again.
  scenario: portable/kill-then-approve
  promised: false
- id: S5
  signatures:
    - EFFECT-ONCE-001/repeated-by-model/after=nothing,first=in-doubt
  also:
    - EFFECT-ONCE-001/repeated-by-model/after=kill,first=in-doubt
    - EFFECT-ONCE-001/repeated-by-model/after=stop,first=in-doubt
  releases: "==1.70.0"
  settings: [default, messages]
  reason: >-
    Told that the tool failed or was interrupted, the model calls again, and nothing ties that to the first call.
  scenario: portable/lost-answer
  promised: false
- id: S6
  signatures:
    - RUN-SUCCEEDS-001/cannot-go-on/after=kill,how=failed
  releases: "==1.70.0"
  settings: [default, messages]
  reason: >-
    After a kill in an approved tool, the question is open again, and each new message raises TypeError.
  scenario: portable/kill-then-send
  promised: false
- id: S7
  signatures:
    - INTERRUPT-STOP-001/ignored/status=running
    - API-ANSWERS-001/waits-for-model/op=interrupt
  releases: "==1.70.0"
  reason: >-
    A cancel takes effect only when the model sends its next piece.
  scenario: portable/cancel-while-thinking
  promised: false
