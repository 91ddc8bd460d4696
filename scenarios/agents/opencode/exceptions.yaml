- id: O1
  signatures: [TURN-END-001/not-finished/cause=token-limit]
  releases: "==1.19.5"
  reason: >-
    An answer that the provider cut off at its limit on tokens ends the turn with end_turn, and not with max_tokens.
  scenario: portable/token-limit
- id: O2
  signatures: ["TOOL-STATUS-001/false-success/after=interrupt,command=killed"]
  also:  # a stream that breaks aborts its calls in the same way
    - TOOL-STATUS-001/false-success/after=broken-stream,command=killed
    - TOOL-STATUS-001/false-success/after=broken-stream,command=never-ran
  releases: "==1.19.5"
  reason: >-
    A command that the agent has killed gets the status completed.
  scenario: portable/cancel-in-command
