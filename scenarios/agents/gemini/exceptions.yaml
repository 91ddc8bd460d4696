- id: G1
  signatures: [TURN-END-001/not-finished/cause=token-limit]
  releases: "==0.72.0"
  reason: >-
    An answer that the provider cut off at its limit on tokens ends the turn with end_turn, and not with max_tokens.
  scenario: portable/token-limit
- id: G2
  signatures: ["TOOL-STATUS-001/false-success/after=interrupt,command=killed"]
  also: ["TOOL-STATUS-001/false-success/after=stop,command=killed", "TOOL-STATUS-001/false-success/after=message,command=killed"]
  releases: "==0.72.0"
  reason: >-
    A command that the agent has killed gets the status completed.
  scenario: portable/cancel-in-command
