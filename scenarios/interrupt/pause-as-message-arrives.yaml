format: 1
about: A pause on a finished conversation lands while the next message is on its way to the log.
exercises: [MSG-DELIVERY-001]
conversations:
  main: {tools: [], replies: [{text: Apples.}, {text: Pears.}]}
when:
  - {at: "code/LocalConversation.send_message/enter#2", do: [pause]}
steps:
  - send: Name a fruit
  - settle
  - send: Name another
  - settle
