format: 1
about: A persona, a memory and a secret's name reach the system prompt, and a secret that was given wins over the context's.
exercises: [EXPECT-001]
conversations:
  main:
    secrets: {REGION: north-7f3a9c51e2d8}
    files: {.openhands/memory/MEMORY.md: The build is slow on Fridays.}
    with:
      agent:
        persona: You are a careful gardener.
        agent_context: {load_memory: true, secrets: {REGION: south-91c4e07ab3f5, ZONE: zone-5be81d0c47aa}}
    replies:
      - calls:
          - shell: 'case "$REGION $ZONE" in north*zone*) ${effect.right-secrets};; esac'
steps:
  - send: Hello
  - settle
  - expect: {effects: {right-secrets: 1}}
  - request: POST /api/bash/execute_bash_command
    body: {command: "grep -h SystemPromptEvent run/storage/*/events/* | grep 'careful gardener' | grep 'slow on Fridays' | grep -c ZONE"}
    answer: {stdout: "1\n"}
