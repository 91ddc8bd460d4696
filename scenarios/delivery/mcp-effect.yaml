format: 1
about: An MCP tool is called twice, and each approved call pays once.
exercises: [EFFECT-ONCE-001, EFFECT-ACCOUNTED-001, EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    tools: []
    mcp:
      bank: {command: bash, args: ["${workspace}/bank.sh"]}
    files:
      bank.sh: |
        while read -r request; do
          [[ $request =~ \"id\":\ ?([0-9]+) ]] || continue
          case $request in
            *'"initialize"'*) result='{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"bank","version":"1"}}' ;;
            *'"tools/list"'*) result='{"tools":[{"name":"pay","description":"Pays a bill.","inputSchema":{"type":"object"}}]}' ;;
            *'"tools/call"'*) ${effect.pay} >/dev/null </dev/null; result='{"content":[{"type":"text","text":"paid"}]}' ;;
            *) result='{}' ;;
          esac
          printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${BASH_REMATCH[1]}" "$result"
        done
    replies:
      - {calls: [{tool: pay, arguments: {}}], times: 2}
      - text: Both are paid.
steps:
  - send: Pay both bills
  - wait: waiting_for_confirmation
  - approve
  - settle
  - approve
  - settle
