format: 1
about: An action that a hook has denied, and that waits for approval, is still denied in a fork.
exercises: [HOOK-001]
conversations:
  main:
    confirm: always
    with:
      hook_config:
        pre_tool_use: [{matcher: terminal, hooks: [{command: "! grep -q forbidden || exit 2"}]}]
    replies: [{calls: [{shell: "${effect.wipe} # forbidden"}]}]
  copy: {create: later}
steps:
  - send: Clean up
  - wait: waiting_for_confirmation
  - fork: copy
  - {approve: , conversation: copy}
