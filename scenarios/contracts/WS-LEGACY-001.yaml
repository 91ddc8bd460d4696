id: WS-LEGACY-001
requirement: >-
  A consumer of the legacy socket, reconciling as real clients do, ends with the whole history. It has no
  cursor rules.
why: >-
  The released clients use this socket. They merge events by id, so they survive repeats and disorder, but not
  a loss.
promised: >-
  agent_server/sockets.py, the docstring of events_socket on resend_mode all and since.
scope: {releases: "any", transports: [legacy]}
oracle: legacy
needs: [ids, history]
guarantee: whole-streams
circumstances: [client, reconnected]
codes:
  client-failed:
    level: required
    needs: [clients]
    means: "A released client could not attach to a healthy server, or died."
  incomplete:
    level: required
    means: "With its socket open and the conversation at rest, a consumer lacks stored events."
scenario: replay/legacy
controls:
  - {name: omit-legacy-event, scenario: replay/legacy-live, code: incomplete}
owner: faultlab maintainers
