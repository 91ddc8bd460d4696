format: 1
about: A create is answered once its first message is stored, and the run begins after that. So does a goal's.
exercises: [EXPECT-001]
conversations:
  main:
    create: later
    tools: []
    with: {initial_message: {role: user, content: [{type: text, text: Begin}]}}
    replies: [{for: judge, text: '{"score": 0, "complete": false}'}]
when:
  - {at: code/LocalConversation.send_message/enter, hold: storing}
  - {at: code/LocalConversation.send_message/enter, from: pursuing, hold: objective}
  - {at: "code/LocalConversation.send_message/enter#2", from: pursuing, hold: follow-up}
steps:
  - {create: main, background: create}
  - reach: storing
  - expect: {pending: create, sql: FROM requests, rows: 0}
  - release: storing
  - join: create
  - settle
  - release: pursuing
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Find the leak, max_iterations: 2}, status: 200}
  - reach: objective
  - {socket: "/sockets/events/${conversation}", hear: [{key: last_user_message_id}], background: stored}
  - expect: {pending: stored, sql: "FROM requests WHERE actor = 'judge'", rows: 0}
  - release: objective
  - reach: follow-up
  - {socket: "/sockets/events/${conversation}", hear: [{key: last_user_message_id}], background: stored}
  - expect: {pending: stored, sql: "FROM requests WHERE actor = 'judge'", rows: 1}
  - release: follow-up
  - settle
