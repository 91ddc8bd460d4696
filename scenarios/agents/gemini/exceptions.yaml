- id: G1
  signatures:
    - TURN-END-001/not-finished/cause=token-limit
    - PROVIDER-QUIRK-001/silently-wrong/dialect=gemini,quirk=finish-length
  releases: "==0.72.0"
  reason: >-
    An answer that the provider cut off at its limit on tokens ends the turn with end_turn, and not with max_tokens.
  scenario: portable/token-limit
  promised: true
- id: G2
  signatures: ["TOOL-STATUS-001/false-success/after=interrupt,command=killed"]
  also: ["TOOL-STATUS-001/false-success/after=stop,command=killed", "TOOL-STATUS-001/false-success/after=message,command=killed"]
  releases: "==0.72.0"
  reason: >-
    A command that the agent has killed gets the status completed.
  scenario: portable/cancel-in-command
  promised: false
- id: G3
  signatures:
    - LOG-DURABLE-001/acknowledged-lost/after=interrupt
    - MSG-DELIVERY-001/skipped/after=interrupt
  also:
    - LOG-DURABLE-001/acknowledged-lost/after=nothing,overlap=yes
    - MSG-DELIVERY-001/skipped/after=nothing,overlap=yes
  releases: "==0.72.0"
  reason: >-
    The message of a turn that is cancelled while the model thinks, by the user or by a second message, is dropped
    from the conversation.
  scenario: portable/cancel-mid-stream
  promised: false
- id: G4
  signatures:
    - TURN-UPDATES-001/attempts-joined
  releases: "==0.72.0"
  reason: >-
    The text of a broken stream and that of its retry are one message.
  scenario: gemini/reset-after-text
  promised: false
