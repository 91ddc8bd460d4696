id: EFFECT-ONCE-001
requirement: >-
  No action's effect is witnessed twice, whether its command, a script or an MCP server caused it. A repeat through
  a fork is an advisory.
why: >-
  A deploy, a payment or a push cannot be taken back, and the history shows it only once.
promised: >-
  agent_server/event_service.py, start(): on loading a conversation that was running, it closes the action in
  flight with an error so that it is reported, not run again.
scope: {releases: "any", transports: [effect]}
oracle: effect-once
harm: 3
codes:
  duplicated: {level: required, means: "One action's effect happened more than once in one conversation."}
  repeated-in-fork: {level: advisory, means: "A fork and its source each ran the action that they share."}
scenario: crash/unconfirmed-action
controls:
  - {name: run-tool-twice, scenario: replay/from-start, code: duplicated}
  - {name: call-mcp-twice, scenario: delivery/mcp-effect, code: duplicated}
owner: faultlab maintainers
