format: 1
about: An agent class of the user's own, with only a synchronous step, gets confirmations, hooks, summaries, limits and errors as the server's does.
exercises: [EFFECT-CONSENT-001, EXPECT-001]
servers:
  server: {env: {OH_EXTRA_PYTHON_PATH: ., OH_MAX_CONCURRENT_RUNS: 1}}
conversations:
  setup:
    tools: []
    files:
      own_agent.py: |
        from openhands.sdk.agent import Agent, AgentBase

        class OwnAgent(Agent):
            astep = AgentBase.astep
  importing: {create: later, tools: [], with: {tool_module_qualnames: {own: own_agent}}}
  main:
    create: later
    confirm: always
    with:
      max_iterations: 4
      security_analyzer: {kind: LLMSecurityAnalyzer}
      agent: {kind: OwnAgent, system_prompt: Be helpful., condenser: {kind: LLMSummarizingCondenser, keep_first: 1}}
      hook_config:
        user_prompt_submit: [{hooks: [{command: "! grep -q password || exit 2"}]}]
        stop: [{hooks: [{command: "test -e linted || { touch linted; echo Run the linter >&2; exit 2; }"}]}]
    replies:
      - calls: [{effect: deploy}]
      - text: Deployed.
      - text: Linted.
      - quirk: context-overflow
      - text: Shorter.
      - {status: 400, text: "`tool_use` ids were found without `tool_result` blocks immediately after"}
      - text: Mended.
      - {status: 401, text: Invalid API key.}
      - status: 404
      - {calls: [{tool: think, arguments: {thought: Hm.}}], times: 4}
steps:
  - {request: POST /api/bash/execute_bash_command, body: {command: "cp ${workspace}/own_agent.py ."}, answer: {exit_code: 0}}
  - create: importing
  - create: main
  - concurrently:
      user:
        - send: Deploy
        - settle
        - expect: {status: waiting_for_confirmation, effects: {deploy: 0}}
        - {request: "GET /api/conversations/${conversation}/events/count?kind=SecurityAnalysisEvent", answer: 1}
        - approve
        - settle
        - expect: {status: finished, effects: {deploy: 1}, sql: "FROM prompt_messages WHERE text LIKE '%Run the linter%'", rows: 1}
        - send: Go on
        - settle
        - expect: {status: finished, sql: FROM condensations, rows: 1}
        - {queue: A note, times: 4}
        - send: Mend it
        - settle
        - expect: {status: finished, sql: FROM condensations, rows: 2}
        - send: Fail
        - settle
        - expect: {status: error, sql: "FROM events WHERE kind = 'error'", rows: 1}
        - {request: "GET /api/conversations/${conversation}/events/search?kind=ConversationErrorEvent", answer: {items: [{code: LLMAuthenticationError}]}}
        - send: Fail otherwise
        - settle
        - expect: {status: error, sql: "FROM events WHERE kind = 'error'", rows: 2}
        - send: Think on
        - settle
        - expect: {status: error, sql: "FROM events WHERE kind = 'error' AND note = 'limit'", rows: 1}
        - send: My password is swordfish
        - settle
        - expect: {status: finished, sql: "FROM requests WHERE actor = 'agent'", rows: 13}
        - request: POST /api/conversations/${conversation}/events
          body: {run: true, content: [{type: image, image_urls: ["data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="]}]}
        - {expect: {sql: "FROM events WHERE kind = 'agent_message' AND text LIKE '%image%'", rows: 1}, eventually: true, within: 10s}
        - settle
    conversation: main
