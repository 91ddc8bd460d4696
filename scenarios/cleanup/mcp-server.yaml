format: 1
about: Deleting a conversation ends the MCP server that it started.
exercises: [RESOURCE-CLEANUP-001, EXPECT-001]
conversations:
  main:
    tools: []
    mcp:
      notes: {command: bash, args: ["${workspace}/mcp.sh"]}
    files:
      mcp.sh: |
        # The least that an MCP server can be: it says hello, and has one tool.
        while read -r line; do
          [[ $line =~ \"id\":\ ?([0-9]+) ]] || continue
          case $line in
            *'"initialize"'*) answer='"result":{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"notes","version":"1"}}' ;;
            *'"tools/list"'*) answer='"result":{"tools":[{"name":"note","description":"Takes a note.","inputSchema":{"type":"object"}}]}' ;;
            *) answer='"error":{"code":-32601,"message":"no such method"}' ;;
          esac
          echo "{\"jsonrpc\":\"2.0\",\"id\":${BASH_REMATCH[1]},$answer}"
        done
steps:
  - send: Hello
  - settle
  - expect: {status: finished}
  - delete
