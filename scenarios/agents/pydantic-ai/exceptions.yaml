- id: P1
  signatures:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=kill,result=none
    - EFFECT-ONCE-001/repeated-by-model/after=kill,first=hidden
  also:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=stop,result=none
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=hangup,result=none
    - EFFECT-ONCE-001/repeated-by-model/after=stop,first=hidden
  releases: "==2.85.0"
  settings: [default, streamed]
  reason: >-
    A turn that is cut short is never saved. The model is not told of its effect, and calls again.
  scenario: portable/kill-in-command
  promised: false
- id: P2
  signatures:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=nothing,result=none
    - EFFECT-ONCE-001/repeated-by-model/after=nothing,first=hidden
  releases: "==2.85.0"
  settings: [default, streamed, dbos]
  reason: >-
    A turn whose tool raises, or still runs, has not been saved. The model is not told of its effect, and may call
    again.
  scenario: portable/lost-answer
  promised: false
- id: P3
  signatures:
    - EFFECT-ONCE-001/duplicated/after=nothing,approved=yes,overlap=yes
  also:
    - EFFECT-ONCE-001/duplicated/after=nothing,approved=yes
    - EFFECT-ONCE-001/duplicated/after=kill,approved=yes,stage=in-flight
  releases: "==2.85.0"
  settings: [default, streamed, nodes, dbos]
  reason: >-
    A call stays open to approval until its result is saved. A second approval while it runs, or after a kill or a
    failure, runs it again.
  scenario: portable/approve-again
  promised: false
- id: P4
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=no,stage=in-flight
  also:
    - EFFECT-ONCE-001/duplicated/after=stop,approved=no,stage=in-flight
  releases: "==2.85.0"
  settings: [nodes, dbos]
  reason: >-
    After a crash in a tool, resuming runs the tool again. DBOS resumes by itself.
  scenario: portable/kill-then-resume
  promised: false
- id: P5
  signatures:
    - RUN-SUCCEEDS-001/cannot-go-on/after=kill,how=failed
  also:
    - RUN-SUCCEEDS-001/cannot-go-on/after=stop,how=failed
    - RUN-SUCCEEDS-001/cannot-go-on/after=cancel,how=failed
    - RUN-SUCCEEDS-001/cannot-go-on/after=service,how=failed
  releases: "==2.85.0"
  settings: [default, streamed, nodes]
  reason: >-
    Once the history ends in a call with no result, each new message raises UserError.
  scenario: portable/kill-then-send
  promised: false
- id: P6
  signatures:
    - PROMPT-MEMORY-001/forgotten/after=nothing,lost=message
  releases: "==2.85.0"
  reason: >-
    Of two runs of one conversation, the one that is saved last overwrites the other's messages.
  scenario: portable/send-while-thinking
  promised: false
- id: P7
  signatures:
    - ANSWER-TEXT-001/cut-off-called-finished
  releases: "==2.85.0"
  reason: >-
    An answer that was cut off at the limit on tokens is returned like any other.
  scenario: portable/token-limit
  promised: false
- id: P8
  signatures:
    - INTERRUPT-STOP-001/ignored/status=running
    - API-ANSWERS-001/waits-for-model/op=interrupt
  releases: "==2.85.0"
  settings: [dbos]
  reason: >-
    Cancelling a workflow takes effect only at its next step, so it waits for the model.
  scenario: portable/cancel-while-thinking
  promised: false
- id: P9
  signatures:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=interrupt,result=none
  releases: "==2.85.0"
  settings: [dbos]
  reason: >-
    A cancelled workflow is not saved, so the model is not told of its effect.
  scenario: portable/cancel-in-command
  promised: false
