- id: L1
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=no,stage=in-flight
  releases: "==1.3.6"
  settings: [default, sync, v3]
  reason: >-
    After a kill in a tool, resuming runs the tool again.
  scenario: portable/kill-then-resume
  promised: false
- id: L2
  signatures:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=kill,result=none
    - EFFECT-ONCE-001/repeated-by-model/after=kill,first=hidden
  also:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=stop,result=none
    - EFFECT-ONCE-001/repeated-by-model/after=stop,first=hidden
  releases: "==1.3.6"
  settings: [default, exit, v3]
  reason: >-
    A tool may act before its call has been saved. After a crash the model is not told of it, and calls again.
  scenario: portable/slow-disk-kill-then-send
  promised: false
- id: L3
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=yes,stage=in-flight
  releases: "==1.3.6"
  settings: [default, exit, v3]
  reason: >-
    A tool may act before its approval has been saved. After a kill the question is open again, and a second approval
    runs the tool again.
  scenario: portable/slow-disk-kill-then-approve
  promised: false
- id: L4
  signatures:
    - ACTION-RESULT-001/call-without-result/after=interrupt
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=interrupt,result=none
  also:
    - ACTION-RESULT-001/call-without-result/after=kill
    - ACTION-RESULT-001/call-without-result/after=stop
    - ACTION-RESULT-001/call-without-result/after=hangup
    - ACTION-RESULT-001/call-without-result/after=nothing
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=kill,result=none
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=stop,result=none
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=hangup,result=none
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=nothing,result=none
  releases: "==1.3.6"
  settings: [default, sync, exit, v3]
  reason: >-
    A tool that is cut short or raises, or that still runs when a message comes, leaves a call with no result. The
    next prompt holds it, and a real provider refuses that.
  scenario: portable/cancel-in-command
  promised: false
- id: L5
  signatures: []  # it shows only by chance
  also:
    - EFFECT-ONCE-001/duplicated/after=nothing,approved=yes,overlap=yes
  releases: "==1.3.6"
  settings: [default, sync, exit, v3]
  reason: >-
    Two approvals that overlap may each run the tool.
  scenario: portable/approve-at-once
  promised: false
- id: L6
  signatures:
    - PROMPT-MEMORY-001/forgotten/after=nothing,lost=message
  releases: "==1.3.6"
  reason: >-
    Of two runs of one thread, the one that ends last overwrites the other's messages.
  scenario: portable/send-while-thinking
  promised: false
- id: L7
  signatures:
    - ANSWER-TEXT-001/cut-off-called-finished
  releases: "==1.3.6"
  reason: >-
    An answer that was cut off at the limit on tokens is returned like any other.
  scenario: portable/token-limit
  promised: false
- id: L8
  signatures:
    - EFFECT-ONCE-001/duplicated/after=interrupt,approved=no,stage=in-flight
  releases: "==1.3.6"
  settings: [default, sync, exit, v3]
  reason: >-
    After a cancel in a tool, resuming runs the tool again.
  scenario: langgraph/resume-after-cancel
  promised: false
- id: L9
  signatures:
    - EFFECT-ONCE-001/duplicated/after=nothing,approved=no,overlap=yes,stage=in-flight
  releases: "==1.3.6"
  settings: [default, sync, v3]
  reason: >-
    Resuming a thread whose tool still runs starts the tool a second time.
  scenario: langgraph/resume-while-running
  promised: false
