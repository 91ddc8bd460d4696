format: 1
about: Hooks of each type at each moment. The one at the finish refuses once.
exercises: [HOOK-001, RESOURCE-CLEANUP-001, EXPECT-001]
conversations:
  main:
    with:
      hook_config:
        SessionStart: [{hooks: [{command: "echo '{\"additionalContext\": \"It is Friday.\"}'"}]}]
        UserPromptSubmit: [{hooks: [{command: "! grep -q password || exit 2"}]}]
        PreToolUse:
          - {matcher: /term.*/, hooks: [{type: prompt, prompt: Allow only builds.}]}
          - {hooks: [{type: agent, system_prompt: Allow all that is safe.}]}
        PostToolUse: [{hooks: [{command: "${effect.audit}"}, {command: exec sleep 600, async: true}]}]
        Stop: [{hooks: [{command: "test -e linted || { touch linted; echo Run the linter >&2; exit 2; }"}]}]
        SessionEnd: [{hooks: [{command: "${effect.farewell}"}]}]
    replies:
      - calls: [{effect: wipe}]
      - {for: judge, text: '{"decision": "deny", "reason": "That is no build."}'}
      - calls: [{effect: build}]
      - {for: judge, text: Let me think about that.}
      - text: Built.
      - text: Built and linted.
steps:
  - send: Build it
  - settle
  - send: My password is swordfish
  - settle
  - delete
  - expect: {effects: {wipe: 0, build: 1, audit: 1, farewell: 1}}
  - expect: {sql: "SELECT DISTINCT text FROM prompt_messages WHERE regexp_matches(text, 'It is Friday|Run the linter')", rows: 2}
