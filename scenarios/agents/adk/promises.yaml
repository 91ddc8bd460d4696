ACTION-RESULT-001:
  promised: >-
    adk-python's docs/guides/runners/runner/abort.md: a call with no response is dropped from a request, so that the
    request stays valid.
  only: [call-without-result, result-without-call]
EFFECT-CONSENT-001:
  promised: >-
    ADK's docs, tools-custom/confirmation: a tool that requires confirmation pauses for a yes or a no.
INTERRUPT-STOP-001:
  promised: >-
    adk-python's docs/guides/runners/runner/abort.md: a client's disconnect from /run or /run_sse halts the run.
