format: 1
about: One command gives several pieces of output within a second, and they are read back in order.
exercises: [LOG-VIEWS-001]
conversations:
  main: {tools: []}
steps:
  - {request: POST /api/bash/execute_bash_command, body: {command: "head -c 9000000 /dev/zero | tr '\\0' x"}}
  - request: GET /api/bash/bash_events/search?kind__eq=BashOutput&sort_order=TIMESTAMP
  - send: Hello
  - settle
