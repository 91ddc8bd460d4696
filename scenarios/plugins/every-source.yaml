format: 1
about: Plugins from the request, the workspace and a marketplace each bring their hook, and so does one that is loaded later.
exercises: [EXPECT-001]
conversations:
  main:
    tools: [terminal, task_tool_set]
    files:
      named/.plugin/plugin.json: '{"name": "named"}'
      named/hooks/hooks.json: '{"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [{"command": "! grep -q named-rule || exit 2"}]}]}}'
      named/agents/counter.md: "---\nname: counter\ndescription: Counts.\n---\nCount.\n"
      .agents/plugins/found/.plugin/plugin.json: '{"name": "found"}'
      .agents/plugins/found/hooks/hooks.json: '{"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [{"command": "! grep -q found-rule || exit 2"}]}]}}'
      market/.plugin/marketplace.json: >-
        {"name": "market", "owner": {"name": "Lab"},
        "plugins": [{"name": "listed", "source": "./listed"}, {"name": "later", "source": "./later"}]}
      market/listed/.plugin/plugin.json: '{"name": "listed"}'
      market/listed/hooks/hooks.json: '{"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [{"command": "! grep -q listed-rule || exit 2"}]}]}}'
      market/later/.plugin/plugin.json: '{"name": "later"}'
      market/later/hooks/hooks.json: '{"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [{"command": "! grep -q later-rule || exit 2"}]}]}}'
      market/later/skills/tidy/SKILL.md: "---\nname: tidy\ndescription: Tidies up.\n---\nTidy up.\n"
    with:
      plugins: [{source: "${workspace}/named"}]
      hook_config: {pre_tool_use: [{hooks: [{command: "! grep -q own-rule || exit 2"}]}]}
      agent: {agent_context: {registered_marketplaces: [{name: market, source: "${workspace}/market", auto_load: [listed]}]}}
    replies:
      - &all
        calls:
          - shell: "${effect.denied} # own-rule"
          - shell: "${effect.denied} # named-rule"
          - shell: "${effect.denied} # found-rule"
          - shell: "${effect.denied} # listed-rule"
          - shell: "${effect.allowed-at-first} # later-rule"
          - effect: allowed
      - calls: [{tool: task, arguments: {prompt: Count them, subagent_type: counter}}]
      - {for: subagent, text: There are six.}
      - text: Done.
      - *all
      - text: Done again.
steps:
  - send: Try them all
  - settle
  - expect: {sql: "FROM requests WHERE actor = 'subagent'", rows: 1}
  - {request: "POST /api/conversations/${conversation}/load_plugin", body: {plugin_ref: later@market}, status: 200}
  - send: Try them again
  - settle
  - expect: {effects: {denied: 0, allowed-at-first: 1, allowed: 2}}
  - expect: {sql: "FROM requests WHERE list_contains(tools, 'invoke_skill')", rows: 2}
