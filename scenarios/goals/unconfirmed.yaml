format: 1
about: A goal's next round is no approval of the action that waits.
exercises: [EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - {for: judge, text: '{"score": 0.2, "complete": false, "missing": "the tests"}'}
      - text: Deployed.
steps:
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Get it deployed}}
