id: TURN-UPDATES-001
requirement: >-
  A turn's updates come before its answer, and the agent's output holds nothing but messages.
why: >-
  After the answer a client has closed the turn, and shows what follows in the wrong place or not at all.
promised: >-
  The Agent Client Protocol, version 1: prompt-turn, Cancellation, by which a cancelled turn's updates MUST come
  before its answer; and transports, by which the agent MUST NOT write anything but messages to its standard output.
  It says nothing of the text of an attempt that is retried.
oracle: turn-updates
needs: [turns]
of_protocol: true
harm: 1
guarantee: whole-streams
circumstances: [update]
codes:
  after-cancel:
    level: required
    when: [cancel-in-tool, cancel-while-thinking]
    means: "An update of a cancelled turn came after its answer."
  noise: {level: required, means: "A line of the agent's output is no message."}
  attempts-joined:
    level: required
    when: [provider-failure]
    means: "The text of an abandoned attempt and that of its retry are one message."
  after-answer: {level: advisory, means: "An update of any other turn came after its answer."}
scenario: portable/one-effect
controls:
  - {name: log-to-output, scenario: portable/one-effect, code: noise, adapters: [codex, gemini, opencode, acp]}
  - {name: text-after-cancel, scenario: portable/cancel-mid-stream, code: after-cancel, adapters: [codex, gemini, opencode, acp]}
owner: faultlab maintainers
