properties:
  Twice: EFFECT-ONCE-001/duplicated
  AfterRejection: EFFECT-CONSENT-001/after-rejection
steps:
  Start:
    conversations:
      main:
        confirm: always
        replies: [calls: [effect: deploy]]
    steps: [send: Ship it, wait: waiting_for_confirmation]
  Approve:
    when: [{at: "effect/deploy/after#<Approve>", hold: running-<Approve>}]
    steps: [approve, reach: running-<Approve>]
  Reject:
    steps: [reject]
  Finish:
    steps: [release: running-<Approve>, settle]
  CrashAtRest:
    steps: [kill, start, settle]
  CrashInTool:
    steps: [kill, release: running-<Approve>, start, settle]
  Stop:  # a run with nothing to approve must bring no action back
    steps: [send: What happened?, settle]
