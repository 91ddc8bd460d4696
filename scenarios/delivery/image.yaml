format: 1
about: A model that cannot see is not sent an image, and the user is told so.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
steps:
  - request: POST /api/conversations/${conversation}/events
    body: {run: true, content: [{type: text, text: What is this}, {type: image, image_urls: ["data:image/gif;base64,R0lGODlhAQABAAAAACw="]}]}
  - wait: finished
  - settle
  - expect: {status: finished, sql: "FROM events WHERE kind = 'agent_message'", rows: 1}
