id: RUN-ENDS-001
requirement: >-
  With nothing held, a run ends within its configured timeouts and retries.
why: >-
  A run that never ends holds one of the server's few slots, and its user waits for good.
promised: >-
  The SDK's llm.py, the descriptions of timeout (a hard limit for each attempt), stream_idle_timeout and
  num_retries. The last may be read as attempts or as retries, so one attempt more is an advisory.
scope: {releases: "any", transports: [legacy, provider]}
oracle: run-ends
needs: [create]
guarantee: ends
circumstances: [after, fault, over, overlap, recovery]
codes:
  never-ends: {level: required, means: "A run stays running, in silence, with nothing held."}
  never-resumed:
    level: required
    guarantee: goes-on
    when: [restarted]
    needs: [recovery]
    means: "A server that recovers runs left one stopped, though nobody cancelled it."
  never-starts: {level: required, means: "An accepted run never starts."}
  timeout-ignored:
    level: required
    when: [stalled-provider]
    means: "A stalled provider request outlasted the configured timeout."
  too-many-attempts:
    level: required
    when: [provider-failure]
    needs: [known-attempts]
    unpromised: [over=one]
    means: "A failing provider was asked more often than configured."
scenario: replay/disruption
controls:
  - {name: retry-too-often, scenario: isolation/provider-down, code: too-many-attempts}
  - {name: hang-before-model, scenario: delivery/one-turn, code: never-ends}
owner: faultlab maintainers
