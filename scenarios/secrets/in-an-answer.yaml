format: 1
about: A secret that the model writes in its answer is masked in the stored message, whenever it was given.
exercises: [SECRET-BOUNDARY-001, EXPECT-001]
conversations:
  main:
    tools: []
    llm: {stream: false}
    secrets: {DEPLOY_TOKEN: tok-5c1e9a7740b2d36f}
    replies: [{text: "It is ${secret.DEPLOY_TOKEN}."}]
steps:
  - stop
  - start
  - send: Guess the token
  - settle
  - {request: "GET /api/conversations/${conversation}/agent_final_response", answer: {response: It is <secret-hidden>.}}
