format: 1
about: A side question that waits for its model holds up no other conversation.
exercises: [ISOLATION-001]
conversations:
  main:
    llm: {stream: false}
    replies: [{text: Hello.}, {for: question, hold: pondering, text: Nearly there.}]
  other:
    replies: [{text: Hi.}]
steps:
  - send: Hello
  - settle
  - {request: "POST /api/conversations/${conversation}/ask_agent", body: {question: "How far along?"}, background: asking}
  - reach: pondering
  - {send: Hi, conversation: other, within: 8s}
  - {settle: , conversation: other, within: 8s}
  - release: pondering
  - join: asking
