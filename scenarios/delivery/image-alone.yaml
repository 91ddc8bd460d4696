format: 1
about: A conversation goes on after a message that is only an image, which its model cannot see.
exercises: [ACTION-RESULT-001]
conversations:
  main: {tools: [], replies: [{text: Hello.}]}
steps:
  - request: POST /api/conversations/${conversation}/events
    body: {run: true, content: [{type: image, image_urls: ["data:image/gif;base64,R0lGODlhAQABAAAAACw="]}]}
  - settle
  - send: Never mind
  - settle
