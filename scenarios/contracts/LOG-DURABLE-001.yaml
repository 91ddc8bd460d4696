id: LOG-DURABLE-001
requirement: >-
  What was acknowledged or published survives a crash with its id and position. Socket, REST and disk agree, and
  webhooks carry only durable events. A file that is being replaced is whole at every moment. A file that the lab
  damaged is excused; the rest stays readable.
why: >-
  The log is the conversation. Cursors, forks and the model's context are all positions in it.
promised: >-
  agent_server/session_protocol.py, the docstring of DurableFrame (sent once it is safely on disk);
  event_service.py, which calls events append-only and immutable, skips one that it cannot read, and says that no
  branch is abandoned on a server; and atomic_write_text in the SDK's utils/files.py. A user may leave a branch
  while the conversation is at rest, so that is an advisory.
scope: {releases: "any", transports: [rest, session, legacy, disk, webhook]}
oracle: durability
needs: [history]
harm: 2
from_log: true
guarantee: remembers
when: [history-read, restarted, eviction]
circumstances: [after, by, dropped, file, overlap, parent, recovery, via]
codes:
  acknowledged-lost: {level: required, means: "An acknowledged message is not in a later read."}
  published-lost: {level: required, needs: [stream], means: "An event that a socket was sent is not in a later read."}
  lost: {level: required, means: "An event of one read is not in a later one."}
  moved: {level: required, means: "An event changed its place between reads."}
  changed: {level: required, means: "An event's content differs between surfaces or reads."}
  not-served:
    level: required
    needs: [storage]
    means: "An event on disk is not in the REST history of a conversation at rest."
  torn-file: {level: required, needs: [storage], means: "An event file that the lab did not damage cannot be read."}
  unreadable:
    level: required
    when: [restarted, damage]
    needs: [http-answer]
    means: "The history gives 5xx after a crash, or after damage to one event."
  webhook-transient:
    level: required
    guarantee: whole-streams
    when: [posted]
    means: "A webhook was posted a token delta."
  posted-lost: {level: required, needs: [posted], means: "An event that a webhook was posted is not in the log."}
  torn-write: {level: required, needs: [storage], means: "A file that the server replaces was empty, partial or gone."}
  off-branch:
    level: required
    when: [imported]
    means: "In an imported log, a run left stored events off the active branch."
  branch-left:
    level: advisory
    when: [imported]
    means: "In an imported log, events were left off the active branch while no run was under way."
scenario: replay/disruption
controls:
  - {name: alter-event, scenario: replay/from-start, code: changed}
  - {name: lose-last-message, scenario: crash/acknowledged-message, code: acknowledged-lost}
  - {name: write-in-place, scenario: crash/mid-write, code: torn-write}
owner: faultlab maintainers
