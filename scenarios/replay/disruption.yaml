format: 1
about: An observer that is cut off, and reconnects while events are being added, gets exactly what it missed.
exercises: [WS-REPLAY-001, WS-STREAM-001, LOG-DURABLE-001, EXPECT-001]
conversations:
  main:
    llm: {num_retries: 2}
    replies:
      - text: ["Let me ", "guess", {hold: first-attempt}, {fault: abort}]
      - text: ["Building ", "first."]  # the retry
        calls: [{effect: build}]
      - text: ["Now ", "the ", "tests."]
        calls: [{effect: test}]
      - calls: [{effect: publish, hold: publishing}]
      - text: ["All ", {hold: last-answer}, "done."]
when:
  - {at: "frame/ui/delta#2", hold: first-attempt-shown}
  - {at: "frame/ui/delta#6", hold: third-answer}
  - {at: "frame/ui/sync#2", hold: replaying}
  # With the Responses API the server does not retry a reset, and gives up. Then the client asks again.
  - {at: frame/ui/item_aborted, optional: true, do: [{wait: error}, run]}
steps:
  - connect: ui
  - send: Build, test and publish

  # The first attempt is aborted only once its text has reached the observer's link.
  - reach: first-attempt-shown
  - release: first-attempt-shown
  - release: first-attempt

  # The observer is cut in the middle of a frame, in the middle of an answer. Events go on without it.
  - reach: third-answer
  - {cut: ui, inside: true}
  - reach: publishing

  # It reconnects while a tool holds the conversation's lock. The server subscribes it and must then wait, so
  # the tool's result is both published to it and in its replay: the seam between the two is really tested.
  - heal: ui
  - {connect: ui, after: cursor}
  - release: publishing

  # Its replay is then held back while the rest of the run is added behind it.
  - reach: replaying
  - release: last-answer
  - wait: finished
  - release: replaying
  - settle

  # The overlap, from the journal: between the reconnect and the first replayed event, the log grew on both
  # sides of the seam.
  - expect:
      rows: 2
      sql: >-
        WITH again AS (SELECT max(seq) AS socket, max(opened_seq) AS opened FROM sockets WHERE observer = 'ui'),
             got AS (SELECT frames.* FROM frames JOIN again USING (socket))
        SELECT DISTINCT got.position <= (SELECT position FROM got WHERE kind = 'sync') AS replayed
        FROM got JOIN events ON events.id = got.event_id, again
        WHERE events.seq BETWEEN opened AND (SELECT min(seq) FROM got)

  - history
  - kill
  - start
  - history
  - {connect: ui, after: start}
  - settle
  - expect: {effects: {build: 1, test: 1, publish: 1}, status: finished}
