properties:
  InterruptFails: API-ANSWERS-001/server-error
  AsksInterrupted: INTERRUPT-STOP-001/run-continues
  ActsInterrupted: INTERRUPT-STOP-001/effect-after-stop
  AsksPaused: MODEL-001/unexpected-run
  ActsPaused: INTERRUPT-STOP-001/effect-after-pause
steps:
  Start:
    steps: [queue: Ship it]
  Begin:
    steps: [run]
  BeginSlowly:
    when:
      - {at: code/LocalConversation._ensure_agent_ready/enter, from: "starting-<BeginSlowly>", hold: "preparing-<BeginSlowly>"}
    steps: [release: starting-<BeginSlowly>, run, reach: preparing-<BeginSlowly>]
  Prepared:
    steps: [release: preparing-<BeginSlowly>]
  Ask:
    replies: [hold: asked-<Ask>]
    steps: [reach: asked-<Ask>]
  Answer:
    reply: {text: [Done.]}
    steps: [release: asked-<Ask>]
  Call:
    reply: {calls: [{effect: work-<Call>, hold_before: tool-<Call>}]}
    steps: [release: asked-<Ask>, reach: tool-<Call>]
  ToolEnds:
    steps: [release: tool-<Call>]
  Ends:
    steps: [settle]
  Message:
    steps: [queue: Message <Message>]
  Pause:
    steps: [pause]
  Interrupt:
    steps: [interrupt]
  Stop: {}
