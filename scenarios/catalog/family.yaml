format: 1
about: A child may have a worktree of its own. A parent must be another conversation, with the same workspace.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
steps:
  - request: POST /api/bash/execute_bash_command
    body: {command: "git -C ${workspace} -c user.name=Lab -c user.email=lab@example.invalid commit -q --allow-empty -m First"}
    answer: {exit_code: 0}
  - {request: "GET /api/conversations/${conversation}", answer: {sub_conversation_ids: []}}
  - {request: "PATCH /api/conversations/${conversation}", body: {tags: {team: red}}, status: 200}
  - request: POST /api/conversations/${conversation}/children
    body: {task: Count the files, isolation: worktree}
    answer: {isolation: worktree}
    keep: {child: conversation_id, folder: workspace}
  - socket: /sockets/events/${kept.child}?resend_mode=all
    hear: [{kind: MessageEvent, source: user}, {key: execution_status, value: finished}]
  - request: POST /api/bash/execute_bash_command
    body: {command: "test -f ${kept.folder}/.git && grep -h SystemPromptEvent run/storage/$(echo ${kept.child} | tr -d -)/events/* | grep -qF ${kept.folder}"}
    answer: {exit_code: 0}
  - {request: "GET /api/conversations/${kept.child}", answer: {tags: {team: red}}}
  - &named {request: "GET /api/conversations/${conversation}", answer: {sub_conversation_ids: ["${kept.child}"]}}
  - {request: "GET /api/conversations/search?sort_order=CREATED_AT&limit=1", answer: {items: [{sub_conversation_ids: ["${kept.child}"]}]}}
  - request: POST /api/conversations
    body: &child
      parent_conversation_id: ${kept.child}
      workspace: {working_dir: "${workspace}"}
      agent: {kind: Agent, tools: [], llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}}
    status: 422
  - stop
  - start
  - *named
