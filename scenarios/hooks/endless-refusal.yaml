format: 1
about: A hook that never lets a run finish. The run ends at its limit of steps.
exercises: [HOOK-001, LOOP-END-001]
conversations:
  main:
    tools: []
    with:
      max_iterations: 3
      hook_config: {stop: [{hooks: [{command: "echo The tests fail >&2; exit 2"}]}]}
    replies: [{text: I have finished., times: 9}]
steps:
  - send: Fix the tests
