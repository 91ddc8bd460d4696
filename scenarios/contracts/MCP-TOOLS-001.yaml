id: MCP-TOOLS-001
requirement: >-
  The model is offered the tools that an MCP server last listed. A server that stays out of reach after one loss is
  an advisory.
why: >-
  MCP servers are deployed, restarted and changed under conversations that last for hours.
promised: >-
  _refresh_tools and _ToolListChangedHandler in the SDK's mcp/utils.py. mcp/tool.py promises to connect again only
  when its client knows that the session is lost.
scope: {releases: "any", transports: [mcp, provider]}
oracle: mcp
needs: [mcp]
guarantee: tells-model
circumstances: [tool]
codes:
  stale-tools:
    level: required
    means: "The model is offered a tool that its server removed, or not one that it added."
  stays-dead:
    level: advisory
    guarantee: goes-on
    needs: [history]
    means: "A tool lost its server, and its next call did not reach it either."
scenario: mcp/changed-tools
controls:
  - {name: ignore-tool-changes, scenario: mcp/changed-tools, code: stale-tools}
owner: faultlab maintainers
