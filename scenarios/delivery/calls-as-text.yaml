format: 1
about: A model with no tool calling of its own writes its calls as text. It is told of one that makes no sense, and goes on.
exercises: [EXPECT-001]
conversations:
  main:
    llm: {native_tool_calling: false, stream: false}
    replies:
      - text: "<function=think>\n<parameter=no_such_parameter>Hm.</parameter>\n</function>"
      - text: "<function=terminal>\n<parameter=command>${effect.build}</parameter>\n</function>"
      - text: Built.
steps:
  - send: Build it
  - settle
  - expect: {status: finished, effects: {build: 1}, sql: "FROM events WHERE kind = 'user_message' AND text LIKE '%no_such_parameter%'", rows: 1}
