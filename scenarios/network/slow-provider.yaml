format: 1
about: An answer that comes late, slowly and in slivers that split its characters is stored whole, and acted on once.
exercises: [WS-STREAM-001, EFFECT-ONCE-001, EXPECT-001]
conversations:
  main:
    replies:
      - text: ["Déploiement ", "en cours 🚀"]
        calls: [{effect: deploy}]
      - text: ["完了", "しました。"]
steps:
  - connect: ui
  - {degrade: provider, latency: 100ms, bandwidth: 8kB/s, slice: 3}
  - send: Ship it
  - settle
  - expect: {effects: {deploy: 1}, status: finished}
  - expect: {sql: "FROM events WHERE kind = 'agent_message' AND text = '完了しました。'", rows: 1}
