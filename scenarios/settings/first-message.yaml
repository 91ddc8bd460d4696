format: 1
about: A conversation that starts with a message gets its run, its title and its log of completions.
exercises: [RUN-SUCCEEDS-001, EXPECT-001]
conversations:
  main:
    llm: {log_completions: true, log_completions_folder: "${workspace}/completions"}
    with:
      autotitle: true
      initial_message: {content: [{type: text, text: Build it}]}
    replies: [{calls: [{effect: build}]}, {text: Built.}]
steps:
  - settle
  - expect: {effects: {build: 1}, sql: "FROM requests WHERE actor = 'title'", rows: 1}
  - {request: "GET /api/conversations/${conversation}/agent_final_response", status: 200}
