format: 1
about: A create that fails, because its settings cannot be stored, must leave nothing behind.
exercises: [RESOURCE-CLEANUP-001]
conversations:
  main: {}
  doomed: {create: later}
when:
  - {at: store/doomed/meta, do: [{disk: fail, error: ENOSPC}]}
steps:
  - create: doomed
  - send: Hello
  - settle
