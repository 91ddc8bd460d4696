format: 1
about: A workspace that does not exist is made, as a git repository. The conversation's own commands end with it.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
steps:
  - request: POST /api/conversations
    body:
      workspace: {working_dir: "${workspace}-new/deep"}
      agent: {kind: Agent, tools: [], llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}}
    status: 201
    keep: {new: id}
  - {request: POST /api/bash/execute_bash_command, body: {command: "test -d ${workspace}-new/deep/.git"}, answer: {exit_code: 0}}
  - request: POST /api/conversations/${kept.new}/bash/start_bash_command
    body: {command: "exec 9>${workspace}/held && flock 9 && echo >${workspace}/begun && exec sleep 600"}
    status: 200
  - request: POST /api/bash/execute_bash_command
    body: {command: "until test -s ${workspace}/begun; do sleep 0.05; done"}
    answer: {exit_code: 0}
  - {request: "DELETE /api/conversations/${kept.new}", status: 200}
  - {request: POST /api/bash/execute_bash_command, body: {command: "flock -n ${workspace}/held true"}, answer: {exit_code: 0}}
