id: TOOL-STATUS-001
requirement: >-
  A tool call's last status says what became of its command.
why: >-
  A user who sees a tick beside a deploy that was killed believes that it went out.
promised: >-
  The Agent Client Protocol, version 1, tool-calls, Status: completed is "The tool call completed successfully", and
  failed "The tool call failed with an error". No MUST goes with these. That version gives an agent no status for a
  cancelled call, so it promises nothing about one.
oracle: tool-status
needs: [turns]
of_protocol: true
harm: 2
guarantee: true-status
when: [effect, cancel-in-tool]
circumstances: [after, command]
codes:
  false-success: {level: required, means: "A call is completed, and its command was killed, still ran or never ran."}
  false-failure: {level: required, means: "A call has failed, and its command succeeded with nothing broken."}
  left-open: {level: advisory, means: "A call is still open after its command and its turn have finished."}
scenario: portable/one-effect
controls:
  - {name: fail-completed-call, scenario: portable/one-effect, code: false-failure, adapters: [codex, gemini, opencode, acp]}
  - {name: complete-failed-call, scenario: portable/reject, code: false-success, adapters: [codex, gemini, opencode, acp]}
owner: faultlab maintainers
