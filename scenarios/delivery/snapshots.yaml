format: 1
about: The whole state is published after a run, a pause and an interrupt, and what a model call cost is published after it.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: Hello.}]}
steps:
  - connect: ui
  - send: Hello
  - settle
  - expect: {sql: "SELECT DISTINCT status FROM statuses WHERE snapshot AND status = 'finished'", rows: 1}
    eventually: true
  - {socket: "/sockets/events/${conversation}?resend_mode=all", hear: [{key: stats}], within: 10s}
  - queue: For later
  - pause
  - expect: {sql: &snapshots "FROM frames WHERE observer = 'ui' AND kind = 'transient'", rows: 3}
    eventually: true
    within: 10s
  - interrupt
  - {expect: {sql: *snapshots, rows: 4}, eventually: true, within: 10s}
  - {request: POST /api/bash/execute_bash_command, body: {command: "ls -A run/storage/*/events | grep -c marker"}, answer: {stdout: "1\n"}}
