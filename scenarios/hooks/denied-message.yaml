format: 1
about: A hook denies a message. The model must not be shown it with the next one.
exercises: [HOOK-001]
conversations:
  main:
    tools: []
    with:
      hook_config: {user_prompt_submit: [{hooks: [{command: "! grep -q forbidden || exit 2"}]}]}
    replies: [{text: Hello., times: 2}]
steps:
  - send: Do the forbidden thing
  - settle
  - send: Say hello
  - settle
