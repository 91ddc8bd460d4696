format: 1
about: One conversation's slow model holds up no other's.
exercises: [ISOLATION-001]
conversations:
  slow: {tools: [], replies: [{hold: thinking, text: At last.}]}
  quick: {tools: [], replies: [{text: Right away.}]}
steps:
  - {send: Take your time, conversation: slow}
  - reach: thinking
  - {send: Be quick, conversation: quick}
  - {settle: , conversation: quick, within: 12s}
  - release: thinking
