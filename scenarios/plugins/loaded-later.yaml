format: 1
about: A plugin that is loaded later brings its MCP server and its sub-agent, and the hooks' session ends and starts again. A ref picks the revision.
exercises: [EXPECT-001]
conversations:
  main:
    tools: [task_tool_set]
    create: later
    mcp: {desk: {url: "${mcp}"}}
    with:
      hook_config:
        session_start: [{hooks: [{command: "${effect.started}"}]}]
        session_end: [{hooks: [{command: "${effect.ended}"}]}]
      plugins: [{source: "file://${workspace}/../kit", ref: pinned, repo_path: named}]
      agent:
        agent_context: {registered_marketplaces: [{name: market, source: "file://${workspace}/../kit", ref: pinned, auto_load: [listed]}]}
    files:
      .agents/plugins/found/.plugin/plugin.json: '{"name": "found"}'
      .agents/plugins/found/agents/found.md: "---\nname: found\ndescription: Helps.\n---\nHelp.\n"
      .agents/agents/filed.md: "---\nname: filed\ndescription: Helps.\n---\nHelp.\n"
    replies:
      - calls:
          - {tool: task, arguments: {prompt: One, subagent_type: found}}
          - {tool: task, arguments: {prompt: Two, subagent_type: filed}}
          - {tool: task, arguments: {prompt: Three, subagent_type: named}}
          - {tool: task, arguments: {prompt: Four, subagent_type: listed}}
      - text: Done.
      - calls: [{tool: task, arguments: {prompt: Five, subagent_type: later}}]
      - text: Done again.
      - {for: subagent, text: Helped., times: 5}
steps:
  - request: POST /api/bash/execute_bash_command
    body:
      command: |
        set -e; mkdir -p $(dirname ${workspace})/kit; cd $(dirname ${workspace})/kit; git init -qb main
        commit() { git add .; git -c user.name=Lab -c user.email=lab@example.invalid commit -q --allow-empty -m Plugins; }
        commit; git checkout -qb pinned; mkdir .plugin
        echo '{"name": "market", "owner": {"name": "Lab"}, "plugins": [{"name": "listed", "source": "./listed"}, {"name": "later", "source": "./later"}]}' >.plugin/marketplace.json
        for name in named listed later; do
          mkdir -p $name/.plugin $name/agents
          echo "{\"name\": \"$name\"}" >$name/.plugin/plugin.json
          printf -- '---\nname: %s\ndescription: Helps.\n---\nHelp.\n' $name >$name/agents/$name.md
        done
        mkdir later/hooks; echo '{"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}' >later/hooks/hooks.json
        commit; git checkout -q main
    answer: {exit_code: 0}
  - create: main
  - send: Ask them all
  - settle
  - expect: {effects: {started: 1, ended: 0}, sql: &helpers "FROM requests WHERE actor = 'subagent'", rows: 4}
  - {request: "POST /api/conversations/${conversation}/load_plugin", body: {plugin_ref: later@market}, status: 200}
  - expect: {effects: {started: 2, ended: 1}}
  - {request: "GET /api/conversations/${conversation}", answer: {agent: {mcp_config: {desk: {}}}, hook_config: {stop: [{}], session_end: [{}]}}}
  - send: Ask the new one
  - settle
  - expect: {sql: *helpers, rows: 5}
