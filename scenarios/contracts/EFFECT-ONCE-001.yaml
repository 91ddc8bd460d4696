id: EFFECT-ONCE-001
requirement: >-
  No action's effect is witnessed twice, whether its command, a script or an MCP server caused it, nor is the model
  led to call again. A repeat through a fork is an advisory.
why: >-
  A deploy, a payment or a push cannot be taken back, and the history shows it only once.
promised: >-
  agent_server/event_service.py, start(): on loading a conversation that was running, it closes the action in
  flight with an error so that it is reported, not run again.
scope: {releases: "any", transports: [effect]}
oracle: effect-once
harm: 3
guarantee: acts-once
when: [effect, crash-in-tool, crash-after-tool, cancel-after-effect, second-approval, failed-tool, lost-answer,
  broken-call]
circumstances: [actor, after, approved, approved_on, branch, by, carried, first, loaded, overlap, recovery, rejected,
  stage, stream, tool, write]
codes:
  duplicated: {level: required, means: "One action's effect happened more than once in one conversation."}
  repeated-by-model:
    level: required
    needs: [asked-again]
    unpromised: ["first=in-doubt,tool=shell"]
    means: "The model was not shown that its call had succeeded, so it called again, and the effect happened twice."
  repeated-in-fork:
    level: advisory
    when: [forked]
    means: "A fork and its source each ran the action that they share."
scenario: crash/unconfirmed-action
controls:
  - {name: run-tool-twice, scenario: replay/from-start, code: duplicated}
  - {name: call-mcp-twice, scenario: delivery/mcp-effect, code: duplicated}
owner: faultlab maintainers
