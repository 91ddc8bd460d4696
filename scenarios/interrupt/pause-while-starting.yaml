format: 1
about: A pause that comes while a run still prepares its agent must hold.
exercises: [API-ANSWERS-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Deployed.
when:
  - {at: code/LocalConversation._ensure_agent_ready/enter, from: starting, hold: preparing}
steps:
  - queue: Ship it
  - release: starting
  - run
  - reach: preparing
  - pause
  - release: preparing
  - settle
