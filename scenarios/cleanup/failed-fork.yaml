format: 1
about: A fork that fails, because its settings cannot be stored, leaves no folder, and can be tried again.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
  twin: {create: later}
when:
  - {at: store/twin/meta, do: [{disk: fail}]}
steps:
  - queue: A note
  - fork: twin
  - {request: POST /api/bash/execute_bash_command, body: {command: "ls run/storage | wc -l"}, answer: {stdout: "1\n"}}
  - fork: twin
  - {request: GET /api/conversations/count, answer: 2}
