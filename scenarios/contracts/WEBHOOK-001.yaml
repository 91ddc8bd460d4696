id: WEBHOOK-001
requirement: >-
  A webhook gets every stored event, in order, by the time of a clean stop. A slow or refusing receiver piles up no
  work without bound.
why: >-
  A webhook is how another system keeps its copy of the history. It cannot ask for what it never got.
promised: >-
  WebhookSubscriber in agent_server/conversation_service.py, which posts bounded batches serially and, when it is
  closed, all that is left; and WebhookSpec in config.py, by which only events past max_queue_size are dropped.
  Nothing is promised of what is stored before the subscriber is attached.
scope: {releases: "any", transports: [webhook, disk]}
oracle: webhooks
needs: [webhooks]
guarantee: whole-streams
circumstances: [at]
codes:
  missing:
    level: required
    means: "A stored event was not posted by a clean stop, or later ones were posted without it."
  out-of-order: {level: required, means: "An event was posted before one that was stored earlier."}
  piled-up: {level: required, means: "More posts for a conversation were made while several were unanswered."}
  over-bound: {level: required, means: "More events were kept for a receiver than its queue holds."}
  missed-at-load:
    level: required
    means: "An event that was stored while the conversation was being loaded was never posted."
scenario: webhooks/clean-stop
controls:
  - {name: drop-buffer-at-stop, scenario: webhooks/clean-stop, code: missing}
  - {name: post-in-parallel, scenario: webhooks/slow-receiver, code: piled-up}
  - {name: never-trim-queue, scenario: webhooks/refusing-receiver, code: over-bound}
owner: faultlab maintainers
