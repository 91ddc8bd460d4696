format: 1
about: The legacy socket has no mark for a new attempt, so a retry's text is joined to the abandoned one's.
exercises: [WS-STREAM-001]
conversations:
  main:
    llm: {num_retries: 2}
    replies:
      - text: ["The answer ", "is yes", {hold: first-attempt}, {fault: abort}]
      - text: ["No, ", "it is not."]
when:
  - {at: "frame/ui/delta#2", hold: shown}
steps:
  - {connect: ui, transport: legacy}
  - send: Is it safe?
  - reach: shown
  - release: shown
  - release: first-attempt
  - settle
