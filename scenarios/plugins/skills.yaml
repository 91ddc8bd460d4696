format: 1
about: A skill is shown to the model once, when a word or a file calls for it. A disabled one never is.
exercises: [EXPECT-001]
conversations:
  main:
    tools: [terminal, file_editor]
    files:
      .openhands/skills/deploying.md: "---\nname: deploying\ntriggers: [deploy]\n---\nAsk before a deploy.\n"
      .openhands/skills/off.md: "---\nname: switched-off\ntriggers: [deploy]\n---\nNever shown.\n"
      notes.sql: SELECT 1
    with:
      agent:
        agent_context:
          load_project_skills: true
          disabled_skills: [switched-off]
          secrets: {REGION: north-7f3a9c51e2d8}
          skills: [{name: queries, content: Mind the indexes., trigger: {type: path, paths: ["**/*.sql"]}}]
    replies:
      - {calls: [{tool: file_editor, arguments: {command: view, path: "${workspace}/notes.sql"}}], times: 2}
      - text: Read.
      - calls: [{shell: 'test -n "$REGION" && ${effect.has-secret}'}]
      - text: Deployed.
steps:
  - send: Read up, then deploy
  - settle
  - send: Now deploy
  - settle
  - expect: {effects: {has-secret: 1}}
  - expect: {sql: "FROM prompt_messages WHERE seq = (SELECT max(seq) FROM requests) AND text LIKE '%Ask before a deploy%'", rows: 1}
  - expect: {sql: "FROM prompt_messages WHERE seq = (SELECT max(seq) FROM requests) AND text LIKE '%Mind the indexes%'", rows: 1}
  - expect: {sql: "FROM prompt_messages WHERE text LIKE '%Never shown%'", rows: 0}
  - {request: "GET /api/conversations/${conversation}/events/count?body=before+a+deploy", answer: 1}
