- id: C1
  signatures: [TURN-UPDATES-001/after-cancel/update=tool]
  releases: "==2.13.0"
  reason: >-
    A command outlives the cancel of its turn, on purpose, and its updates then follow the turn's answer.
  scenario: portable/cancel-in-command
- id: C2
  signatures: [TURN-END-001/not-finished/cause=error]
  releases: "==2.13.0"
  reason: >-
    A provider's error ends the turn with end_turn, and is given as the agent's own text.
  scenario: portable/provider-refuses
- id: C3
  signatures: [TURN-END-001/not-finished/cause=token-limit]
  releases: "==2.13.0"
  reason: >-
    An answer that the provider cut off at its limit on tokens ends the turn with end_turn, and not with max_tokens.
  scenario: portable/token-limit
