id: TOOL-STATUS-001
requirement: >-
  A tool call's last status says what became of its command.
why: >-
  A user who sees a tick beside a deploy that was killed believes that it went out.
promised: >-
  The Agent Client Protocol, version 1, tool-calls, Status: completed means success, and failed an error.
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
owner: faultlab maintainers
