id: PROVIDER-QUIRK-001
requirement: A provider's quirk comes to the same result, a retry or a visible error. It never gives a silently wrong answer.
why: >-
  Providers and gateways differ in how they frame, end and fail an answer. A user who is shown half an answer as if it
  were whole will act on it.
promised: >-
  The server offers any model that LiteLLM supports, and sdk/llm/llm.py retries the errors that it lists as passing
  and maps others to errors of their own. It does not say which errors pass, so an error in the place of a retry is an
  advisory. Only for the Responses API does it say that an answer must be complete.
scope: {releases: "any", transports: [provider]}
oracle: quirks
needs: [history]
harm: 2
guarantee: true-status
circumstances: [answer, dialect, quirk]
codes:
  silently-wrong:
    level: required
    when: [quirk, cut-off, provider-failure]
    means: "A partial, changed or lost answer was taken for the whole, with no sign."
  broken: {level: required, guarantee: goes-on, means: "A valid answer was taken for an error."}
  not-retried:
    level: advisory
    guarantee: goes-on
    needs: [known-attempts]
    means: "A passing failure ended the run in an error, though attempts were left."
scenario: providers/quirks
controls:
  - {name: trim-chunks, scenario: providers/quirks, code: silently-wrong}
owner: faultlab maintainers
