format: 1
about: A worktree starts from the remote's default branch as it is now, or from the base that was asked for.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
steps:
  - request: POST /api/bash/execute_bash_command
    body:
      command: >-
        git config --global user.name Lab && git config --global user.email lab@example.invalid && cd ${workspace}
        && git init -qb trunk origin && git -C origin commit -q --allow-empty -m Old && git clone -q origin clone
        && git -C origin commit -q --allow-empty -m New && git -C clone commit -q --allow-empty -m Local
        && git init -qb master older && git -C older commit -q --allow-empty -m Master
        && git -C older checkout -qb topic && git -C older commit -q --allow-empty -m Topic
    answer: {exit_code: 0}
  - &create
    request: POST /api/conversations
    body: &body
      worktree: true
      workspace: {working_dir: "${workspace}/clone"}
      agent: {kind: Agent, tools: [], llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}}
    keep: {folder: workspace.working_dir, id: id}
  - &starts_from
    request: POST /api/bash/execute_bash_command
    body: {command: "git -C ${kept.folder} log -1 --format=%s"}
    answer: {stdout: "New\n"}
  - {<<: *create, body: {<<: *body, worktree_options: {base: head}}}
  - {<<: *starts_from, answer: {stdout: "Local\n"}}
  - {request: POST /api/bash/execute_bash_command, body: {command: "git -C ${workspace}/origin tag v1 $(git -C ${workspace}/origin commit-tree -m Tagged HEAD^{tree}) && git -C ${workspace}/origin branch next v1"}, answer: {exit_code: 0}}
  - {<<: *create, body: {<<: *body, worktree_options: {base: ref, ref: origin/next}}}
  - {<<: *starts_from, answer: {stdout: "Tagged\n"}}
  - {<<: *create, body: &older {<<: *body, workspace: {working_dir: "${workspace}/older/"}}}
  - {<<: *starts_from, answer: {stdout: "Master\n"}}
  # A fork shares the worktree, which goes with the last of the two.
  - {request: "POST /api/conversations/${kept.id}/fork", body: {}, keep: {fork: id}}
  - {request: "DELETE /api/conversations/${kept.id}", status: 200}
  - {<<: *starts_from, answer: {stdout: "Master\n"}}
  # The same id again finds its old worktree and branch in the way.
  - {request: POST /api/bash/execute_bash_command, body: {command: "git -C ${kept.folder} commit -q --allow-empty -m Left"}, answer: {exit_code: 0}}
  - {<<: *create, body: {<<: *older, conversation_id: "${kept.id}"}}
  - {<<: *starts_from, answer: {stdout: "Master\n"}}
  - {request: "DELETE /api/conversations/${kept.fork}", status: 200}
  - {request: "DELETE /api/conversations/${kept.id}", status: 200}
  - {request: POST /api/bash/execute_bash_command, body: {command: "test -e ${kept.folder}"}, answer: {exit_code: 1}}
  - {request: POST /api/bash/execute_bash_command, body: {command: "mkdir -p ${kept.folder}/rubbish"}, answer: {exit_code: 0}}
  - {<<: *create, body: {<<: *older, conversation_id: "${kept.id}"}}
  - {<<: *starts_from, answer: {stdout: "Master\n"}}
  # A folder that is in no commit is made in the worktree too.
  - {request: POST /api/bash/execute_bash_command, body: {command: "mkdir ${workspace}/older/inner"}, answer: {exit_code: 0}}
  - {<<: *create, body: {<<: *body, workspace: {working_dir: "${workspace}/older/inner"}}}
  - {<<: *starts_from, answer: {stdout: "Master\n"}}
