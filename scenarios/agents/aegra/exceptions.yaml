- id: A1
  signatures: ["LOG-DURABLE-001/acknowledged-lost/after=nothing,overlap=yes"]
  also: ["MSG-DELIVERY-001/skipped/after=nothing,overlap=yes"]
  releases: "==0.11.0"
  reason: >-
    multitask_strategy is stored and never read. Two runs of one thread both succeed, and the one that ends last
    overwrites the other's messages.
  scenario: aegra/second-send-reject
  promised: true
- id: A2
  signatures: [MSG-DELIVERY-001/doubled/after=kill]
  also: [MSG-DELIVERY-001/doubled/after=stop]
  releases: "==0.11.0"
  reason: >-
    A recovered run is given its input again. If another run has written to the thread since, that input is added a
    second time.
  scenario: aegra/crash-after-second-send
  promised: true
- id: A3
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,stage=in-flight
  also:
    - EFFECT-ONCE-001/duplicated/after=stop,stage=in-flight
  releases: "==0.11.0"
  reason: >-
    A recovered run starts again from its last checkpoint, so the tool that was under way at a crash or a shutdown
    runs again.
  scenario: portable/kill-in-command
  promised: false
- id: A4
  signatures:
    - EFFECT-ONCE-001/duplicated/after=nothing,approved=yes,overlap=yes
  releases: "==0.11.0"
  reason: >-
    Two approvals at once run the tool twice.
  scenario: aegra/approve-at-once
  promised: false
- id: A5
  signatures:
    - ACTION-RESULT-001/call-without-result/after=interrupt
    - ACTION-RESULT-001/result-missing/after=interrupt
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=interrupt,result=none
    - EFFECT-ACCOUNTED-001/outcome-missing/after=interrupt
  releases: "==0.11.0"
  reason: >-
    After a cancel during a tool, the call has no result. The model is not told of its effect, and a real provider
    refuses every later request.
  scenario: portable/cancel-in-command
  promised: false
- id: A6
  signatures:
    - ACTION-RESULT-001/call-without-result/after=nothing,overlap=yes
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=nothing,overlap=yes
  also:
    - ACTION-RESULT-001/result-missing/after=kill,overlap=yes
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=kill,overlap=yes
    - EFFECT-ACCOUNTED-001/outcome-missing/after=kill,overlap=yes
  releases: "==0.11.0"
  reason: >-
    A message during a tool starts a second run, which sends the provider that call with no result.
  scenario: portable/send-in-command
  promised: false
- id: A7
  signatures:
    - RUN-ENDS-001/never-ends/after=kill,recovery=none
  also:
    - LOG-DURABLE-001/acknowledged-lost/after=kill,recovery=none
    - MSG-DELIVERY-001/skipped/after=kill,recovery=none
  releases: "==0.11.0"
  reason: >-
    In local mode, a killed run keeps its thread busy until it is cancelled, and its message may be lost.
  scenario: aegra/local-crash
  promised: false
- id: A8
  signatures: []  # it shows only by chance
  also:
    - RUN-ENDS-001/never-ends/after=nothing,overlap=yes
  releases: "==0.11.0"
  reason: >-
    Two runs that end at the same moment may leave their thread busy.
  scenario: portable/approve-at-once
  promised: false
- id: A9
  signatures:
    - PROVIDER-QUIRK-001/silently-wrong/dialect=openai-chat,quirk=finish-length
  releases: "==0.11.0"
  reason: >-
    An answer that the provider cut off at its limit on tokens is stored as whole, and the run is a success.
  scenario: portable/token-limit
  promised: false
