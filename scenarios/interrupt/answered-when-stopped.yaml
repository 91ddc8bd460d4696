format: 1
about: An interrupt is answered once the run has wound down, so a run that follows at once is accepted.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: Too late., hold: thinking}, {text: Hello.}]}
when:
  - {at: code/AsyncCallbackWrapper.wait_for_pending/enter, hold: winding-down}
steps:
  - send: Hello
  - reach: thinking
  - {interrupt: , background: interrupt}
  - reach: winding-down
  - expect: {pending: interrupt}
  - release: winding-down
  - join: interrupt
  - {request: "POST /api/conversations/${conversation}/run", status: 200}
  - release: thinking
  - settle
  - expect: {status: finished}
