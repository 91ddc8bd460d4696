properties:
  Twice: EFFECT-ONCE-001/duplicated
  AfterRejection: EFFECT-CONSENT-001/after-rejection
  DeposedEffect: LEASE-FENCE-001/deposed-effect
  DeposedDelete: LEASE-FENCE-001/deposed-delete
steps:
  Start:
    servers:
      a: {env: {OH_LEASE_TTL_SECONDS: 2}}
      b: {}
    conversations:
      main:
        confirm: always
        replies: [calls: [effect: deploy]]
    steps: [send: Ship it, wait: waiting_for_confirmation]
  Freeze:
    steps: [freeze: a]
  TakeOver:
    steps: [start: b, {history: , server: b}]
  Thaw:
    steps: [thaw: a]
  ApproveOnA:
    steps: [{approve: , server: a}, {settle: , server: a}]
  ApproveOnB:
    steps: [{approve: , server: b}, {settle: , server: b}]
  RejectOnB:
    steps: [{reject: , server: b}]
  DeleteOnA:
    steps: [{delete: , server: a}]
  Stop: {}
