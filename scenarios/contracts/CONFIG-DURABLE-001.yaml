id: CONFIG-DURABLE-001
requirement: >-
  Acknowledged settings stay in effect across restart, fork and eviction.
why: >-
  Nobody checks a setting again after a restart that they did not see. A lost policy runs tools unconfirmed, and
  a lost key ends the conversation.
promised: >-
  The SDK's conversation/state.py, which saves each change to base_state.json, and the docstring of the fork
  route in agent_server/conversation_router.py, by which a fork can be run; its switch_llm route; and
  conversation_service.py, by which an evicted conversation comes back on access. Secrets are promised only to a server
  with OH_SECRET_KEY.
scope: {releases: "any", transports: [rest, legacy, provider, effect]}
oracle: settings
needs: [restart]
harm: 2
guarantee: remembers
when: [restarted, eviction, forked]
circumstances: [across, actor, key, now, of, set_by, setting]
codes:
  setting-lost:
    level: required
    needs: [published-settings]
    means: "A server that loaded the conversation publishes another value."
  model-key-lost: {level: required, means: "The provider is called without the key, or the run fails for want of it."}
  secret-lost:
    level: required
    needs: [secrets]
    means: "A command no longer gets its secret, or an MCP server its credentials."
  wrong-model:
    level: required
    when: [restarted, eviction, known-model]
    needs: [known-model]
    means: "The agent, or a side question, asks another model than was last acknowledged."
  tools-lost: {level: required, means: "The model is no longer offered a tool."}
scenario: crash/settings
controls:
  - {name: forget-policy-on-load, scenario: crash/settings, code: setting-lost}
  - {name: switch-only-says-so, scenario: settings/restart, code: wrong-model}
owner: faultlab maintainers
