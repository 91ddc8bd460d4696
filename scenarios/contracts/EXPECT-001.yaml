id: EXPECT-001
requirement: >-
  The schedule's own expect steps hold.
why: >-
  A schedule can state what no general contract does, and prove that it arranged the race that it meant to.
promised: >-
  By the schedule's author.
scope: {releases: "any", transports: []}
oracle: expectations
needs: [create]
circumstances: [claim, of, seen, wanted]
codes:
  unmet: {level: required, means: "What was seen is not what the step expected."}
scenario: replay/disruption
controls:
  - {name: skip-tool, scenario: delivery/one-turn, code: unmet}
owner: faultlab maintainers
