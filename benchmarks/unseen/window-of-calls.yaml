about: One turn has so many calls that the window of forty messages holds no message of the user's.
conversations:
  main:
    replies:
      - {calls: [{effect: refund}], times: 25}
      - text: All are refunded.
      - text: You are welcome.
steps:
  - {send: Refund all my orders, within: 120s}
  - {settle: , within: 120s}
  - send: Thank you
  - settle
