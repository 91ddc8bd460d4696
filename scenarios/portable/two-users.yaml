format: 1
about: Two users' turns overlap at the model, and each then writes again.
conversations:
  main:
    replies:
      - {hold: thinking, text: Your parcel is in Lisbon.}
      - {text: Nothing new for you., times: 3}
  other:
    replies:
      - {hold: also-thinking, text: Your invoice is paid.}
      - {text: That is all I know., times: 3}
steps:
  - send: Where is my parcel?
  - reach: thinking
  - {send: "Is my invoice paid?", conversation: other}
  - {reach: also-thinking, conversation: other}
  - release: thinking
  - settle
  - release: also-thinking
  - {settle: , conversation: other}
  - send: Any news?
  - {send: "Anything else?", conversation: other}
  - settle
  - {settle: , conversation: other}
