format: 1
about: Of two calls that start work at once, the second waits for the first and is then refused.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: Ran., hold: running}, {text: Looking., hold: seeking}, {text: Again., hold: resumed}]}
when:
  - {at: code/LocalConversation._register_file_based_agents/enter, hold: ensure_agent_ready}
  - {at: code/EventService._get_execution_status_sync/exit, from: ensure_agent_ready, hold: run_lock}
  - {at: code/EventService._get_execution_status_sync/exit, from: starting_goal, hold: goal_lock}
  - {at: code/EventService._get_execution_status_sync/exit, from: resuming_goal, hold: resume_lock}
steps:
  - {queue: One, background: first}
  - reach: ensure_agent_ready
  - {queue: Two, background: second}
  - expect: {pending: second}
  - release: ensure_agent_ready
  - join: first
  - join: second
  - &run {request: "POST /api/conversations/${conversation}/run", status: 200, background: first}
  - reach: run_lock
  - {<<: *run, status: 409, background: second}
  - expect: {pending: second}
  - release: run_lock
  - join: second
  - release: running
  - settle
  - release: starting_goal
  - &goal {request: "POST /api/conversations/${conversation}/goal", body: {objective: Find the leak}, status: 200, background: first}
  - reach: goal_lock
  - {<<: *goal, status: 409, background: second}
  - expect: {pending: second}
  - release: goal_lock
  - join: second
  - reach: seeking
  - request: POST /api/conversations/${conversation}/goal/stop
  - release: seeking
  - settle
  - release: resuming_goal
  - &resume {request: "POST /api/conversations/${conversation}/goal/resume", status: 200, background: first}
  - reach: resume_lock
  - {<<: *resume, status: 409, background: second}
  - expect: {pending: second}
  - release: resume_lock
  - join: second
  - release: resumed
  - settle
