id: PROMPT-MEMORY-001
requirement: >-
  Where each turn is one call, a message that was answered reaches the model once, and a turn that was answered is in
  every later prompt, and in the history if there is one. A turn that failed may be left out, and so may the oldest
  turns of a long conversation.
why: >-
  With no log to read, the next prompt is all that says what an agent has kept.
scope: {releases: "any", transports: [rest, provider]}
oracle: prompts
needs: [answers]
of_protocol: true
harm: 2
guarantee: remembers
circumstances: [after, lost]
codes:
  never-heard: {level: required, guarantee: hears, means: "A message was answered with no error, and the model never saw it."}
  heard-twice: {level: required, guarantee: hears, means: "One prompt holds a message twice."}
  forgotten:
    level: required
    when: [restarted]
    needs: [own-history]
    means: "A prompt lacks the message or the answer of a turn that had been answered."
  missing-from-history:
    level: required
    when: [restarted]
    needs: [transcript]
    means: "The history lacks the message or the answer of a turn that had been answered."
  wrong-result:
    level: required
    guarantee: tells-model
    when: [reused-call-id]
    means: "A call never ran, and the model was given the result of an earlier call with the same id."
scenario: portable/restart-at-rest
owner: faultlab maintainers
