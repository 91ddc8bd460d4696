- id: K1
  signatures:
    - EFFECT-ONCE-001/duplicated/after=nothing,approved=yes,overlap=yes
  releases: "==2.17.1"
  reason: >-
    A second approval, while the tool runs, runs it again.
  scenario: portable/approve-again
  promised: false
- id: K2
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,stage=in-flight
  releases: "==2.17.1"
  reason: >-
    After a crash during a tool, approving again or resuming the invocation runs it again.
  scenario: portable/kill-then-approve
  promised: false
- id: K3
  signatures:
    - ACTION-RESULT-001/result-missing/after=kill
    - EFFECT-ACCOUNTED-001/outcome-missing/after=kill
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=kill,result=none
    - EFFECT-ONCE-001/repeated-by-model/after=kill,first=hidden
  releases: "==2.17.1"
  reason: >-
    After a crash during a tool, the call has no result and is left out of the prompt. The model never learns of its
    effect, and may call again.
  scenario: portable/kill-in-command
  promised: false
- id: K4
  signatures:
    - RUN-SUCCEEDS-001/run-failed/overlap=yes
    - ACTION-RESULT-001/result-missing/after=nothing,overlap=yes
    - EFFECT-ACCOUNTED-001/outcome-missing/after=nothing,overlap=yes
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=nothing,overlap=yes,result=none
  releases: "==2.17.1"
  reason: >-
    Of two runs of one session, the one that writes last fails on a stale session. The result of its tool is lost.
  scenario: portable/send-in-command
  promised: false
- id: K5
  signatures:
    - RESOURCE-CLEANUP-001/shutdown-hangs/waits_for=model
  releases: "==2.17.1"
  reason: >-
    A shutdown waits with no bound for each open request, so the server stays for as long as the model takes.
  scenario: adk/stop-while-thinking
  promised: false
- id: K6
  signatures:
    - RUN-SUCCEEDS-001/tool-failed/rejected=while-running
  releases: "==2.17.1"
  reason: >-
    A rejection that comes while the approved tool runs is taken as that call's result, and the real result is then lost
    to a stale session. The model is told that the call was rejected, though its effect happened.
  scenario: adk/reject-overtakes-result
  promised: false
