format: 1
about: A model that cannot see is told of each image, and can ask a profile that can.
exercises: [EXPECT-001]
conversations:
  main:
    create: later
    tools: []
    replies:
      - calls: [{tool: inspect_image_with_vision, arguments: {image_index: 0, question: What is it, profile_name: eyes}}]
      - text: A dot.
      - text: It is a dot.
steps:
  - {request: POST /api/profiles/eyes, body: {llm: {model: openai/gpt-4o, base_url: "${provider}", api_key: made-up, num_retries: 0}, include_secrets: true}}
  - create: main
  - request: POST /api/conversations/${conversation}/events
    body:
      role: user
      run: true
      content:
        - {type: text, text: What is this}
        - type: image
          image_urls: ["data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="]
  - socket: /sockets/events/${conversation}?resend_mode=all
    hear: [{key: execution_status, value: finished}]
    within: 15s
  - settle
  - expect: {sql: "FROM prompt_messages WHERE number > 0 AND seq = (SELECT min(seq) FROM requests) AND (text LIKE '%[Image 0 is attached%' OR text LIKE 'What is this%')", rows: 2}
  - expect: {sql: "FROM requests WHERE model = 'gpt-4o'", rows: 1}
  - request: POST /api/conversations/${conversation}/navigate
    body: {event_id: null}
    answer: {stats: {usage_to_metrics: {"vision-profile:eyes": {token_usages: [{}]}}}}
