- id: O1
  signatures:
    - TURN-END-001/not-finished/cause=token-limit
    - PROVIDER-QUIRK-001/silently-wrong/dialect=openai-chat,quirk=finish-length
  releases: "==1.19.5"
  reason: >-
    An answer that the provider cut off at its limit on tokens ends the turn with end_turn, and not with max_tokens.
  scenario: portable/token-limit
  promised: true
- id: O2
  signatures: ["TOOL-STATUS-001/false-success/after=interrupt,command=killed"]
  also:  # a stream that breaks aborts its calls in the same way
    - TOOL-STATUS-001/false-success/after=broken-stream,command=killed
    - TOOL-STATUS-001/false-success/after=broken-stream,command=never-ran
  releases: "==1.19.5"
  reason: >-
    A command that the agent has killed gets the status completed.
  scenario: portable/cancel-in-command
  promised: false
- id: O3
  signatures:
    - TURN-UPDATES-001/attempts-joined
  releases: "==1.19.5"
  reason: >-
    The text of a broken stream and that of its retry are one message.
  scenario: opencode/reset-after-text
  promised: false
- id: O4
  signatures:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=nothing,stream=broken
  also:
    - EFFECT-ONCE-001/repeated-by-model/after=nothing,first=hidden,stream=broken
  releases: "==1.19.5"
  reason: >-
    A call runs before its stream breaks, and the retry hides it from the model, which may then call again.
  scenario: opencode/reset-after-result
  promised: false
- id: O5
  signatures:
    - EFFECT-ACCOUNTED-001/outcome-missing/after=kill
    - ACTION-RESULT-001/result-missing/after=kill
  also:
    - EFFECT-ACCOUNTED-001/outcome-missing/after=stop
    - ACTION-RESULT-001/result-missing/after=stop
  releases: "==1.19.5"
  reason: >-
    A call that a crash or a shutdown cut short stays open for good in the session that the client is replayed.
  scenario: portable/kill-in-command
  promised: false
- id: O6
  signatures:
    - RESOURCE-CLEANUP-001/process-left/after=stop,role=command
  releases: "==1.19.5"
  reason: >-
    A command outlives the agent's shutdown.
  scenario: portable/stop-in-command
  promised: false
