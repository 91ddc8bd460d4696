id: EVENT-RULES-001
requirement: >-
  A server of AG-UI, or of the AI SDK's UI messages, sends the events of a turn in an order that its protocol allows,
  and says how the turn ended.
why: >-
  The protocol's own client throws on an event that is out of order, and takes a stream that just stops for a whole one.
promised: >-
  AG-UI 1.0, events/lifecycle: a stream MUST begin with RUN_STARTED or RUN_ERROR, and a run closes with RUN_FINISHED or
  RUN_ERROR; its client's verifier has the other rules. The AI SDK's docs, ai-sdk-ui/stream-protocol: text is streamed
  as start, delta and end, and finishReason must be one of seven words.
scope: {releases: "any", transports: [rest]}
oracle: event-rules
needs: [client-history]
of_protocol: true
guarantee: whole-streams
circumstances: []
codes:
  out-of-order: {level: required, means: "An event came outside its run, its message or its call."}
  left-open: {level: required, needs: [ag-ui], means: "A run finished while a message, a call or a step was open."}
  no-ending:
    level: required
    guarantee: true-status
    means: "A turn's stream ended with no event that says how."
  unknown-ending:
    level: required
    guarantee: true-status
    needs: [ai-sdk]
    means: "A turn finished for a reason that the protocol does not have."
scenario: portable/long-answer
owner: faultlab maintainers
