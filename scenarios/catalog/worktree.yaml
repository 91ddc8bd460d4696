format: 1
about: A conversation in a worktree starts from the default branch, leaves the checkout alone, and takes its worktree with it.
exercises: [EXPECT-001]
conversations:
  main: {create: later, with: {worktree: true}, replies: [{calls: [{shell: "test -f on-main && touch made && ${effect.work}"}]}]}
steps:
  - request: POST /api/bash/execute_bash_command
    body:
      command: >-
        git init -qb main ${workspace} && cd ${workspace} && git config user.name Lab && git config user.email lab@example.invalid
        && touch on-main && git add . && git commit -qm First && git checkout -qb topic && git rm -q on-main && git commit -qm Second
    answer: {exit_code: 0}
  - create: main
  - send: Work on it
  - settle
  - expect: {effects: {work: 1}}
  - delete
  - request: POST /api/bash/execute_bash_command
    body: {command: "cd ${workspace} && ls && git worktree list | wc -l"}
    answer: {stdout: "1\n"}
