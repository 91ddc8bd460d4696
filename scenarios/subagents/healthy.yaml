format: 1
about: A sub-agent does its task, is resumed for another, and fails at a third. Nothing of it stays behind.
exercises: [EFFECT-ACCOUNTED-001, EFFECT-ONCE-001, RESOURCE-CLEANUP-001, EXPECT-001]
conversations:
  main:
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Rotate the logs, subagent_type: general-purpose}}]
      - {for: subagent, calls: [{effect: rotate}]}
      - {for: subagent, text: Rotated.}
      - calls: [{tool: task, arguments: {prompt: Now archive them, resume: task_00000001}}]
      - {for: subagent, calls: [{effect: archive, via: file}]}
      - {for: subagent, text: Archived.}
      - calls: [{tool: task, arguments: {prompt: Run the checks, subagent_type: one-step}}]
      - {for: subagent, calls: [{effect: check}]}
      - text: The helpers are done.
    with:
      agent_definitions:
        - {name: one-step, description: Takes one step., tools: [terminal], max_iteration_per_run: 1}
steps:
  - send: Have a helper rotate the logs
  - settle
  - expect: {effects: {rotate: 1, archive: 1, check: 1}, status: finished}
