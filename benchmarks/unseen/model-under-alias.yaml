about: A gateway's alias stands for a model that reasons and takes no temperature, and the settings give its canonical name.
conversations:
  main:
    tools: []
    llm: {model: litellm_proxy/customer-sonnet, model_canonical_name: anthropic/claude-sonnet-5, temperature: 0.7, reasoning_effort: high}
    replies: [{text: Hello.}]
steps:
  - send: Hello
  - settle
