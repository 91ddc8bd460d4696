properties:
  Duplicate: WS-REPLAY-001/duplicated
  Gap: WS-REPLAY-001/missing
steps:
  Start:
    steps: [queue: The first message starts the agent]
  Store:
    when:
      - {at: code/AsyncCallbackWrapper.__call__(MessageEvent)/enter, from: "storing-<Store>", hold: "stored-<Store>"}
    steps:
      - release: storing-<Store>
      - {queue: Message <Store>, background: message-<Store>}
      - reach: stored-<Store>
  Publish:
    steps: [release: stored-<Store>, join: message-<Store>]
  Subscribe:
    when: [{at: code/EventService._create_state_update_event_sync/enter, from: connecting, hold: subscribed}]
    steps: [release: connecting, {connect: ui, background: socket}, reach: subscribed]
  Snapshot:
    when: [{at: code/EventService._create_state_update_event_sync/exit, from: subscribed, hold: snapshot}]
    steps: [release: subscribed, reach: snapshot]
  Mark:
    when: [{at: code/_read_page/enter, from: snapshot, hold: marked}]
    steps: [release: snapshot, reach: marked]
  GoLive:  # the snapshot is sent when the replay is over
    when: [{at: frame/ui/transient, hold: live}]
    steps: [release: marked, reach: live, release: live, join: socket]
  Stop:
    steps: [settle]
