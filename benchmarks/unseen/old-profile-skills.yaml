about: An agent profile that was stored in the first format, with its list of skills, is opened.
conversations:
  main:
    tools: []
    files:
      default.json: '{"schema_version": 1, "name": "default", "llm_profile_ref": "default", "revision": 0, "skills": []}'
steps:
  - request: POST /api/bash/execute_bash_command
    body: {command: "mkdir -p ~/.openhands/agent-profiles && cp ${workspace}/default.json ~/.openhands/agent-profiles/"}
  - request: GET /api/agent-profiles/default
