properties:
  NeverRetired: WS-STREAM-001/never-retired
  RetiredTwice: WS-STREAM-001/retired-twice
  Joined: WS-STREAM-001/attempts-joined
  LegacyJoined: WS-STREAM-001/legacy-attempts-joined
  AbandonedInAnswer: WS-STREAM-001/abandoned-text-in-answer
  Truncated: WS-STREAM-001/truncated-answer
steps:
  Start:
    conversations:
      main: {llm: {num_retries: 2}}
    steps: [{connect: ui, transport: session}, {connect: old, transport: legacy}, send: Is it safe?]
  Ask:
    replies: [hold: asked-<Ask>]
    steps: [reach: asked-<Ask>]
  Say:  # it is over when the session client's delta is on its way
    reply: {text: ["Attempt <Ask> says this. ", hold: said-<Ask>]}
    when: [{at: "frame/ui/delta#<Say>", hold: shown-<Say>}]
    steps: [release: asked-<Ask>, reach: shown-<Say>, release: shown-<Say>, reach: said-<Ask>]
  Finish:
    reply: {text: [That is all.]}
    steps: [release: said-<Ask>]
  Refuse:
    reply: {status: 500}
    steps: [release: asked-<Ask>]
  Break:
    reply: {text: [fault: abort]}
    steps: [release: said-<Ask>]
  CutOff:
    reply: {text: [fault: truncate]}
    steps: [release: said-<Ask>]
  Interrupt:
    steps: [interrupt]
  Stop: {}
