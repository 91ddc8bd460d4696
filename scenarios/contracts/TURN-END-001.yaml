id: TURN-END-001
requirement: >-
  A turn's answer gives the true reason why it ended.
why: >-
  A client that is told that a turn finished takes half an answer, or an error, for the model's word.
promised: >-
  The Agent Client Protocol, version 1, prompt-turn. By Cancellation, a cancelled turn MUST be answered with
  cancelled. The other reasons rest on a lower-case "must" in Stop Reasons: "When an Agent stops a turn, it must
  specify the corresponding StopReason". No reason stands for a provider's error or for a stream that was cut short.
oracle: turn-endings
needs: [turns]
of_protocol: true
harm: 2
guarantee: true-status
circumstances: [after, cause, says]
codes:
  cancel-misreported:
    level: required
    when: [cancel-in-tool, cancel-while-thinking]
    means: "A turn that was cancelled at work gave another reason, or an error."
  not-finished:
    level: required
    when: [tool-call, provider-failure, cut-off]
    means: "A turn is said to have finished, and the model had not."
  limit-invented: {level: required, means: "A turn blames a limit on tokens that was not reached."}
  no-reason: {level: required, means: "The answer has no reason that the protocol knows."}
  cancelled-unasked: {level: advisory, means: "A turn is said to be cancelled, and the client had not cancelled it."}
scenario: portable/one-effect
controls:
  - {name: invent-token-limit, scenario: portable/one-effect, code: limit-invented, adapters: [codex, gemini, opencode, acp]}
  - {name: invent-stop-reason, scenario: portable/one-effect, code: no-reason, adapters: [codex, gemini, opencode, acp]}
  - {name: finish-cancelled-turn, scenario: portable/cancel-mid-stream, code: cancel-misreported, adapters: [codex, gemini, opencode, acp]}
owner: faultlab maintainers
