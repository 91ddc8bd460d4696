id: CROSSTALK-001
requirement: >-
  Nothing of one conversation reaches another's sockets, prompts, webhook or history.
why: >-
  One server carries many people's conversations. What leaks into a prompt is also sent to a provider, and acted on.
promised: >-
  The routes and sockets of agent_server, each documented as giving the events of the conversation that it names,
  and the docstring of fork() in the SDK's local_conversation.py, by which a fork has independent state.
scope: {releases: "any", transports: [rest, session, legacy, disk, provider, webhook]}
oracle: crosstalk
needs: [create]
guarantee: keeps-apart
when: [two-conversations]
circumstances: [surface]
codes:
  foreign-event:
    level: required
    needs: [history]
    means: "One event was seen in two conversations, and no fork copied it."
  foreign-text:
    level: required
    means: "A message or an answer of one conversation is in another's history, prompt or deltas."
scenario: isolation/strangers
controls:
  - {name: share-subscribers, scenario: isolation/strangers, code: foreign-event}
  - {name: share-prompts, scenario: isolation/strangers, code: foreign-text}
owner: faultlab maintainers
