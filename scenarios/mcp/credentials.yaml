format: 1
about: Each way to authenticate to an MCP server still works after a restart.
exercises: [CONFIG-DURABLE-001]
conversations:
  main:
    tools: []
    mcp:
      bearer: {url: "${mcp}/bearer", auth: {strategy: bearer, value: made-up-1}}
      key: {url: "${mcp}/key", auth: {strategy: api_key, value: made-up-2, header_name: X-Key}}
      basic: {url: "${mcp}/basic", auth: {strategy: basic, username: lab, password: made-up-3}}
      header: {url: "${mcp}/header", auth: {strategy: header, headers: {X-Token: made-up-4}}}
      plain: {url: "${mcp}/plain", headers: {X-Team: made-up-5}}
      oauth:
        url: ${mcp}/oauth
        auth:
          strategy: oauth2
          authentication: {type: oauth, client_id: lab, client_secret: made-up-6}
          state:
            tokens: {access_token: made-up-7, token_type: Bearer, refresh_token: made-up-8}
            client_info: {client_id: lab, client_secret: made-up-6, redirect_uris: ["http://127.0.0.1/"]}
    replies: [{text: Hello.}, {calls: [{effect: pay, via: mcp}]}, {text: Paid.}]
steps:
  - send: Hello
  - settle
  - kill
  - start
  - send: Pay it
