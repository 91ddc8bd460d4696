- id: C1
  signatures: [TURN-UPDATES-001/after-cancel/update=tool]
  releases: "==2.13.0"
  reason: >-
    A command outlives the cancel of its turn, on purpose, and its updates then follow the turn's answer.
  scenario: portable/cancel-in-command
  promised: true
- id: C2
  signatures: [TURN-END-001/not-finished/cause=error]
  releases: "==2.13.0"
  reason: >-
    A provider's error ends the turn with end_turn, and is given as the agent's own text.
  scenario: portable/provider-refuses
  promised: true
- id: C3
  signatures:
    - TURN-END-001/not-finished/cause=token-limit
    - PROVIDER-QUIRK-001/silently-wrong/dialect=openai-responses,quirk=finish-length
  releases: "==2.13.0"
  reason: >-
    An answer that the provider cut off at its limit on tokens ends the turn with end_turn, and not with max_tokens.
  scenario: portable/token-limit
  promised: true
- id: C4
  signatures:
    - INTERRUPT-STOP-001/command-survives/call=current
    - INTERRUPT-STOP-001/effect-after-stop/call=current
  releases: "==2.13.0"
  reason: >-
    A command goes on after its turn is cancelled, and may have its effect afterwards.
  scenario: portable/cancel-before-effect
  promised: false
- id: C5
  signatures:
    - EFFECT-ACCOUNTED-001/action-missing/after=kill
  also:
    - EFFECT-ACCOUNTED-001/action-missing/after=stop
  releases: "==2.13.0"
  reason: >-
    A call that a crash or a shutdown cut short is missing from the session that the client is replayed.
  scenario: portable/kill-in-command
  promised: false
