format: 1
about: A summary is asked for although the condenser was given a model that streams.
exercises: [CONDENSE-001]
conversations:
  main:
    tools: []
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, llm: {stream: true}}}}
    replies: [{text: Hello.}, {quirk: context-overflow}, {text: Shorter now.}]
steps:
  - send: Hello
  - settle
  - send: Go on
