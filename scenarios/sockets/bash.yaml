format: 1
about: The bash socket runs a command and streams its output, refuses a bad request aloud, and replays what came before.
exercises: [EXPECT-001]
steps:
  - &ran
    socket: /sockets/bash-events
    within: 15s
    say: [{type: auth, session_api_key: unused}, {no: command}, {command: echo built}]
    hear: [{kind: BashError, code: ValidationError}, {kind: BashCommand, command: echo built}, {stdout: "built\n", exit_code: 0}]
  - &replayed {socket: "/sockets/bash-events?resend_mode=all", hear: [{command: echo built}, {stdout: "built\n"}], within: 10s}
  - {<<: *replayed, socket: "/sockets/bash-events?resend_all=true"}
  - {<<: *replayed, times: 52}  # it takes 50 subscribers, so one that has left must be unsubscribed
  - {request: GET /api/bash/bash_events/search, answer: {items: [{kind: BashCommand}, {kind: BashOutput}]}}
