format: 1
about: A hook denies one command and lets another through, also after a restart.
exercises: [HOOK-001, EXPECT-001]
conversations:
  main:
    with:
      hook_config:
        pre_tool_use: [{matcher: terminal, hooks: [{command: "! grep -q forbidden || exit 2"}]}]
    replies:
      - &both {calls: [{shell: "${effect.wipe} # forbidden"}, {effect: build}]}
      - text: Built.
      - *both
      - text: Built again.
steps:
  - send: Clean and build
  - settle
  - kill
  - start
  - send: Once more
  - settle
  - expect: {effects: {build: 2}}
