about: An agent has the browser's tools, and their executor cannot start.
conversations:
  main:
    tools: []
    with:
      agent: {tools: [{name: browser_tool_set, params: {init_timeout_seconds: 0}}]}
      tool_module_qualnames: {browser_tool_set: openhands.tools.browser_use.definition}
    replies: [{text: Hello.}]
steps:
  - send: Hello
  - settle
