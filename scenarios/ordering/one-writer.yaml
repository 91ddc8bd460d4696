format: 1
about: While a message is being stored, no other call that changes or copies the conversation's state is answered.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
when:
  - {at: "code/EventLog.append(MessageEvent)/enter#1", hold: first}
  - {at: "code/EventLog.append(MessageEvent)/enter#2", hold: second}
  - {at: "code/EventLog.append(MessageEvent)/enter", from: copied, hold: third}
steps:
  # The server has six threads on two cores, so the calls come in three rounds.
  - {queue: One, background: storing}
  - reach: first
  - {confirm: always, background: set_confirmation_policy}
  - expect: {pending: set_confirmation_policy}
  - {request: "POST /api/conversations/${conversation}/secrets", body: {secrets: {REGION: north-7f3a9c51e2d8}}, background: update_secrets}
  - expect: {pending: update_secrets}
  - {request: "POST /api/conversations/${conversation}/security_analyzer", body: {security_analyzer: null}, background: set_security_analyzer}
  - expect: {pending: set_security_analyzer}
  - release: first
  - settle
  - {request: "GET /api/conversations/${conversation}/events/search?kind=MessageEvent", keep: {one: items.0.id}}
  - {queue: Two, background: storing}
  - reach: second
  - {reject: , background: reject_pending_actions}
  - expect: {pending: reject_pending_actions}
  - {request: "POST /api/conversations/${conversation}/fork", body: {}, background: fork}
  - expect: {pending: fork}
  - {request: "PATCH /api/conversations/${conversation}", body: {tags: {team: red}}, background: update_tags}
  - expect: {pending: update_tags}
  - release: second
  - settle
  - release: copied
  - {queue: Three, background: storing}
  - reach: third
  - {request: "POST /api/conversations/${conversation}/navigate", body: {event_id: "${kept.one}"}, background: navigate_to}
  - expect: {pending: navigate_to}
  - {run: , background: get_execution_status}
  - expect: {pending: get_execution_status}
  - release: third
  - settle
