format: 1
about: A secret may be slow to look up, so a message is accepted while an answer or an analysis is being masked.
exercises: [EXPECT-001]
conversations:
  main:
    tools: [terminal]
    with: {security_analyzer: {kind: LLMSecurityAnalyzer}}
    replies: [{calls: [{effect: build}]}, {text: Built.}]
when:
  - {at: "code/SecretRegistry.mask_secrets_in_model(SecurityAnalysisEvent)/enter", hold: analysis}
  - {at: "code/ResponseDispatchMixin._mask_secrets/enter", from: later, hold: answer}
steps:
  - send: Build it
  - reach: analysis
  - &accepted {request: "POST /api/conversations/${conversation}/secrets", body: {secrets: {REGION: north-7f3a9c51e2d8}}, status: 200, within: 10s}
  - release: later
  - release: analysis
  - reach: answer
  - {<<: *accepted, body: {secrets: {ZONE: zone-5be81d0c47aa}}}
  - release: answer
  - settle
