id: TOOL-OFFER-001
requirement: >-
  The model is offered the tools that the conversation was given, and none that its settings rule out. A tool that is
  ruled out does not run. Each tool is given the arguments that the model wrote.
why: >-
  A filter on tools is how an operator says no before anyone asks. A tool that acts on other arguments than the model
  wrote does something that nobody decided.
promised: >-
  The fields `tools` and `filter_tools_regex` of the SDK's agent/base.py, and add_runtime_tools() there, by which the
  filter also applies to tools that come later.
scope: {releases: "any", transports: [provider, mcp, effect]}
oracle: offers
harm: 2
guarantee: asks-first
circumstances: [seen, source]
codes:
  ruled-out-offered:
    level: required
    when: [tool-filter]
    means: "The model is offered a tool that the settings rule out."
  ruled-out-ran:
    level: required
    harm: 3
    when: [tool-filter]
    means: "A tool that the settings rule out had an effect."
  not-offered:
    level: required
    guarantee: remembers
    needs: [known-tools]
    means: "The model is not offered a tool that the conversation was given."
  wrong-input:
    level: required
    guarantee: tells-model
    needs: [witnessed-input]
    means: "A tool was given, or its action holds, other arguments than the model wrote."
scenario: settings/tool-filter
controls:
  - {name: drop-falsy-arguments, scenario: mcp/arguments, code: wrong-input}
owner: faultlab maintainers
