id: ISOLATION-001
requirement: >-
  A slow, deaf or reconnecting observer, a slow or refusing webhook, or a blocked or failing conversation changes
  nothing for anyone else and does not stall the health route.
why: >-
  One server carries many people's conversations, and a laptop that goes to sleep is a deaf observer.
promised: >-
  agent_server/pub_sub.py, by which a slow client cannot block delivery to others, and the comments in
  event_service.py on keeping blocking work off the event loop. Nothing says that a conversation never waits for its
  own legacy socket or webhook.
scope: {releases: "any", transports: [rest, session, legacy]}
oracle: isolation
needs: [create]
guarantee: stays-up
circumstances: [actor, by, calls, of, server, sockets]
codes:
  call-stalled: {level: required, means: "An idle server left a call unanswered until another's trouble ended."}
  run-stalled: {level: required, means: "A run got nowhere during another's trouble."}
  observer-starved:
    level: required
    guarantee: whole-streams
    when: [observer]
    needs: [stream]
    means: "A healthy observer was left behind."
  health-stalled:
    level: required
    means: "The health route stalled after a provider's error or the server's own, or during another's trouble."
scenario: isolation/bystander
controls:
  - {name: block-loop-on-error, scenario: isolation/provider-error, code: health-stalled}
owner: faultlab maintainers
