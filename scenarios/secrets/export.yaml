format: 1
about: The trajectory archive, which people attach to bug reports, holds no model key, not even an encrypted one.
exercises: [SECRET-BOUNDARY-001]
steps:
  - send: Hello
  - settle
  - request: GET /api/file/download-trajectory/${conversation}
