format: 1
about: Reconnects in the midst of three senders leave no gap and no repeat.
exercises: [WS-REPLAY-001, LOG-DURABLE-001]
when:
  - {at: "frame/ui/user_message#4", hold: early}
  - {at: "frame/ui/user_message#16", hold: later}
steps:
  - connect: ui
  - {queue: From one, times: 15, background: senders}
  - {queue: From two, times: 15, background: senders}
  - {queue: From three, times: 15, background: senders}
  - reach: early
  - cut: ui
  - connect: ui
  - reach: later
  - history  # others are served while this observer is held up
  - {cut: ui, how: close}
  - connect: ui
  - join: senders
  - settle
