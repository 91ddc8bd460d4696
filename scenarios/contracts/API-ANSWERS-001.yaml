id: API-ANSWERS-001
requirement: >-
  With healthy storage, a valid request on any route, the health route too, gets an answer and no 5xx. It is
  answered while the model is thinking; only a running tool may delay its own conversation.
why: >-
  After a 5xx or no answer, a client cannot know whether to try again. A model may think for minutes, and that
  is when people want to step in.
promised: >-
  The responses that each route declares in agent_server/conversation_router.py and event_router.py, and the SDK's
  local_conversation.py, which lets go of its lock during the agent's model call. That is not said of a summary, and
  the status route is not promised to be fresh.
scope: {releases: "any", transports: [rest]}
oracle: answers
needs: [create]
guarantee: stays-up
circumstances: [actor, cause, connection, error, logged, of, op, run, says, server, status]
codes:
  server-error: {level: required, needs: [http-answer], means: "A request gave a 5xx other than 501 or 503."}
  waits-for-model:
    level: required
    when: [call-while-thinking]
    means: "A call was not answered until the model had answered."
  unanswered: {level: required, means: "A call, or the health route, got no answer with nothing to wait for."}
  stale-status:
    level: advisory
    guarantee: true-status
    when: [status-read]
    means: "The status route contradicts the log."
scenario: interrupt/pause-while-thinking
controls:
  - {name: pause-crashes, scenario: interrupt/pause-while-thinking, code: server-error}
  - {name: pause-waits-for-model, scenario: interrupt/pause-while-thinking, code: waits-for-model}
owner: faultlab maintainers
