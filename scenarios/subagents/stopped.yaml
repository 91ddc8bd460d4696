format: 1
about: A shutdown also ends the terminal of a sub-agent that has only just been set up.
exercises: [RESOURCE-CLEANUP-001]
conversations:
  main:
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Rotate the logs, subagent_type: general-purpose}}]
when:
  - {at: code/TaskManager._run_until_finished/enter, hold: child-ready}
steps:
  - send: Have a helper rotate the logs
  - reach: child-ready
  - interrupt # or else the shutdown waits for the task to end
  - stop
