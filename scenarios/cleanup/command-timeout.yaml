format: 1
about: When a command of the bash route times out, its background child ends with it.
exercises: [RESOURCE-CLEANUP-001]
when:
  - {at: effect/late/before, hold: about-to-happen}
steps:
  - request: POST /api/bash/execute_bash_command
    body: {command: "${effect.late} >/dev/null 2>&1 & sleep 30 >/dev/null 2>&1", timeout: 1}
  - release: about-to-happen
