format: 1
about: A consumer of the legacy socket that is cut off and resumes by time ends with the whole history.
exercises: [WS-LEGACY-001, LOG-DURABLE-001]
conversations:
  main:
    replies:
      - text: Hello.
      - calls: [{effect: build}]
      - calls: [{effect: publish, hold: publishing}]
      - text: ["All ", "done."]
when:
  - {at: frame/ui/observation, hold: first-result}
steps:
  - {connect: ui, transport: legacy}
  - send: Hello
  - settle
  - send: Build and publish
  - reach: first-result
  - {cut: ui, inside: true}
  - reach: publishing  # events have gone on without it
  - heal: ui
  - {connect: ui, transport: legacy, after: cursor}
  - release: publishing  # so live events race its replay
  - settle
  - kill
  - start
  - {connect: late, transport: legacy, after: start}
  - settle
