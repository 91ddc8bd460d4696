id: RESOURCE-CLEANUP-001
requirement: >-
  Delete, timeout, shutdown, a failed create and a sub-agent leave no process that they owned. After a delete, the
  conversation's text is nowhere in the server's storage.
why: >-
  What is left behind keeps its credentials and goes on having effects, and a long-lived server fills up with
  it.
promised: >-
  The docstring of close() in the SDK's local_conversation.py, the comments on killing the whole process group in
  agent_server/bash_service.py, and the delete route of conversation_router.py, which deletes permanently. A command
  that detaches itself is meant to stay, and nothing is said of the folder of a failed create.
scope: {releases: "any", transports: [rest, processes, disk, effect]}
oracle: cleanup
needs: [create]
guarantee: stays-up
circumstances: [actor, after, by, during, job, role, terminal, waits_for]
codes:
  process-left: {level: required, means: "A process that it started is still running."}
  effect-afterwards:
    level: required
    guarantee: stops
    when: [effect]
    needs: [delete]
    means: "A command that it started had an effect afterwards."
  request-afterwards:
    level: required
    guarantee: stops
    when: [deleted]
    means: "After a delete, its agent or a sub-agent asked the model again."
  folder-left: {level: required, needs: [storage], means: "The conversation's folder is still there."}
  text-left:
    level: required
    guarantee: keeps-apart
    when: [deleted]
    means: "After a delete, a file of the server's holds a message of the conversation."
  shutdown-hangs:
    level: required
    when: [shut-down]
    means: "A graceful stop does not end in its time, though no command is under way."
  detached-left: {level: advisory, means: "A command that detached itself goes on."}
scenario: cleanup/delete
controls:
  - {name: keep-terminal, scenario: cleanup/delete, code: process-left}
  - {name: delete-renames, scenario: cleanup/delete, code: text-left}
  - {name: keep-subagent, scenario: subagents/healthy, code: process-left}
owner: faultlab maintainers
