id: LEASE-FENCE-001
requirement: >-
  One owner at a time, and a live owner keeps its lease. A deposed owner causes no write and no new effect. A dead
  owner does not hide a conversation.
  Whether a lease has run out is judged by the clock of the server that reads it.
why: >-
  Rolling deploys and stalled machines put two servers on one storage. Two owners run everything twice, and none
  loses the conversation.
promised: >-
  agent_server/conversation_lease.py: the docstrings of ConversationLease, by which stale owners are fenced off, and
  of its check for a dead owner; and _renew_all_leases_loop in conversation_service.py, which renews the leases of all
  active conversations. Reads are not said to be fenced, and an owner whose process id is in use again keeps its lease
  until it expires, so nothing is promised of those.
scope: {releases: "any", transports: [rest, disk, provider, effect, processes]}
oracle: fencing
needs: [leases]
harm: 2
guarantee: acts-once
circumstances: [action, after, by, lease, pid1]
codes:
  two-owners: {level: required, means: "A second server took a change while the first was running the conversation."}
  lease-stolen: {level: required, means: "A lease changed hands while its holder was alive and it had time left."}
  deposed-write: {level: required, guarantee: remembers, means: "A deposed owner stored an event."}
  deposed-effect: {level: required, harm: 3, means: "A deposed owner started a command that had an effect."}
  deposed-delete:
    level: required
    guarantee: remembers
    when: [deleted]
    means: "A deposed owner deleted the conversation."
  hidden:
    level: required
    guarantee: goes-on
    when: [restarted]
    means: "With every other server dead, the conversation gives 404."
  lease-lapsed: {level: required, means: "A server that was alive and free let a lease run out."}
  stale-read:
    level: advisory
    guarantee: remembers
    means: "A deposed owner serves a history that lacks the new owner's events."
scenario: lease/takeover
controls:
  - {name: steal-lease, scenario: lease/second-server, code: lease-stolen}
  - {name: owner-never-dies, scenario: lease/dead-owner, code: hidden}
  - {name: renew-only-first, scenario: lease/renewal, code: lease-lapsed}
owner: faultlab maintainers
