- id: N1
  signatures:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=kill,result=none
  also:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=stop,result=none
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=hangup,result=none
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=interrupt,result=none
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=nothing,overlap=yes,result=none
  releases: "==0.30.0"
  reason: >-
    A call reaches the prompt only with its result. If the tool is cut short or still runs, the model is not told of
    its effect.
  scenario: portable/kill-in-command
  promised: false
- id: N2
  signatures:
    - EFFECT-ONCE-001/repeated-by-model/after=nothing,first=in-doubt
  also:
    - EFFECT-ONCE-001/repeated-by-model/after=kill,first=hidden
    - EFFECT-ONCE-001/repeated-by-model/after=stop,first=hidden
  releases: "==0.30.0"
  settings: [default, streamed, guarded, tripped]
  reason: >-
    After a crash, or an error of the tool, the model calls again, and nothing ties that to the first call.
  scenario: portable/lost-answer
  promised: false
- id: N3
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=yes,stage=in-flight
  also:
    - EFFECT-ONCE-001/duplicated/after=nothing,approved=yes
  releases: "==0.30.0"
  settings: [default, streamed, guarded, tripped]
  reason: >-
    A stored RunState can be approved any number of times. A second approval while the tool runs, or after a kill or a
    failure, runs it again.
  scenario: portable/kill-then-approve
  promised: false
