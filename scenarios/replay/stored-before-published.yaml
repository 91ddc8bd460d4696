format: 1
about: A message that is stored before a replay begins, and published after it ends, must come once.
exercises: [WS-REPLAY-001]
when:
  # The new socket is subscribed and has its snapshot, so it needs the conversation's lock no more.
  - {at: code/EventService._create_state_update_event_sync/exit, from: connecting, hold: subscribed}
  # The second message is on disk, and no subscriber has heard of it.
  - {at: "code/AsyncCallbackWrapper.__call__(MessageEvent)/enter#2", hold: stored}
  # The snapshot is sent when the replay is over.
  - {at: frame/ui/transient, hold: live}
steps:
  - queue: One
  - release: connecting
  - {connect: ui, background: calls}
  - reach: subscribed
  - {queue: Two, background: calls}
  - reach: stored
  - release: subscribed
  - reach: live
  - release: live
  - release: stored
  - join: calls
  - settle
