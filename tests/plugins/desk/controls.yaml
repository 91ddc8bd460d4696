HOOK-001: [{name: ignore-guard, scenario: schedules/all-three.yaml, code: denied-effect}]
MCP-TOOLS-001: [{name: keep-first-tools, scenario: schedules/all-three.yaml, code: stale-tools}]
LOOP-END-001: [{name: one-step-more, scenario: schedules/all-three.yaml, code: over-limit}]
