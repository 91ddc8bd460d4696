format: 1
about: An interrupt that comes while a run still prepares its agent must be answered.
exercises: [API-ANSWERS-001]
when:
  - {at: code/LocalConversation._ensure_agent_ready/enter, hold: preparing}
steps:
  - run
  - reach: preparing
  - interrupt
  - release: preparing
