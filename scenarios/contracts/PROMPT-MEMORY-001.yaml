id: PROMPT-MEMORY-001
requirement: >-
  Each prompt holds every earlier message, answer, call and result: once, unchanged and in order. It may lack what was
  condensed or navigated away, a turn that failed, and the oldest turns of a long conversation. Where each turn is one
  call, a message that was answered also reaches the model, and is in the history if there is one.
why: >-
  The prompt is all that the model knows. A log may be whole while the model has forgotten the conversation.
promised: >-
  The SDK's context/view/view.py, by which the model is shown the log's events less those that a condensation forgets,
  and the navigate route in agent_server/conversation_router.py.
scope: {releases: "any", transports: [rest, provider]}
oracle: prompts
harm: 2
guarantee: remembers
circumstances: [across, actor, after, lost, overlap]
codes:
  never-heard:
    level: required
    guarantee: hears
    needs: [answers]
    means: "A message was answered with no error, and the model never saw it."
  heard-twice: {level: required, guarantee: hears, needs: [answers], means: "One prompt holds a message twice."}
  forgotten:
    level: required
    when: [restarted, eviction]
    needs: [own-memory]
    means: "A prompt lacks an earlier message, answer, call or result."
  altered:
    level: required
    means: "A prompt holds other words, arguments or results than were said."
  reordered: {level: required, means: "A prompt holds something after what was said later."}
  repeated: {level: required, means: "A prompt holds an answer of the model twice."}
  left-behind:
    level: required
    needs: [tree]
    when: [navigated]
    means: "A prompt holds something from a branch that the user has left."
  missing-from-history:
    level: required
    when: [restarted]
    needs: [answers, transcript]
    means: "The history lacks the message or the answer of a turn that had been answered."
  wrong-result:
    level: required
    guarantee: tells-model
    needs: [answers]
    when: [reused-call-id]
    means: "A call never ran, and the model was given the result of an earlier call with the same id."
scenario: delivery/two-turns
controls:
  - {name: forget-first-answer, scenario: delivery/two-turns, code: forgotten}
owner: faultlab maintainers
