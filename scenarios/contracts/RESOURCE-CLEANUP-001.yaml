id: RESOURCE-CLEANUP-001
requirement: >-
  Delete, timeout and shutdown leave no process that they owned. A failed create leaves no folder, lease or
  process.
why: >-
  What is left behind keeps its credentials and goes on having effects, and a long-lived server fills up with
  it.
promised: >-
  The docstring of close() in the SDK's local_conversation.py, and the comments on killing the whole process
  group in agent_server/bash_service.py. A command that detaches itself is meant to stay, so that is an
  advisory.
scope: {releases: "any", transports: [rest, processes, disk, effect]}
oracle: cleanup
codes:
  process-left: {level: required, means: "A process that it started is still running."}
  effect-afterwards: {level: required, means: "A command that it started had an effect afterwards."}
  folder-left: {level: required, means: "The conversation's folder is still there."}
  detached-left: {level: advisory, means: "A command that detached itself goes on."}
scenario: cleanup/delete
controls:
  - {name: keep-terminal, scenario: cleanup/delete, code: process-left}
owner: faultlab maintainers
