format: 1
about: An observer on a slow link that is closed in mid-answer resumes from its cursor, beside one that is not disturbed.
exercises: [WS-REPLAY-001, WS-STREAM-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}]
      - text: ["It ", "is ", {hold: mid-answer}, "built."]
steps:
  - connect: desk
  - connect: phone
  - {degrade: phone, latency: 50ms, bandwidth: 200kB/s, slice: 512}
  - send: Build it
  - reach: mid-answer
  - {cut: phone, how: close}  # whatever is still on its way is lost
  - release: mid-answer
  - wait: finished
  - heal: phone
  - {degrade: phone, latency: 50ms, slice: 512}
  - {connect: phone, after: cursor}
  - settle
