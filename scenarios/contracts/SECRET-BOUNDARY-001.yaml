id: SECRET-BOUNDARY-001
requirement: >-
  A secret reaches the tool that needs it and no other surface, even split across chunks. The model's key is a
  secret. An export holds none, encrypted or not.
why: >-
  Histories are shared, logged and sent to the provider on every turn. A secret that is in one has to be
  replaced.
promised: >-
  The docstring of SecretRegistry in the SDK's secret_registry.py, the masking of deltas in its agent, and the
  redaction of the trajectory archive in agent_server/file_router.py. The server masks only literal values in output,
  accepts unmasked deltas until a tool has run, promises nothing of the legacy socket's deltas, and must leave a
  provider's signed thinking as it is.
scope: {releases: "any", transports: [rest, session, legacy, disk, provider, webhook, log]}
oracle: secrets
needs: [create]
harm: 3
guarantee: keeps-apart
circumstances: [encoding, field, kind, surface]
codes:
  leaked: {level: required, when: [model-key, secret], means: "A secret, or the model's key, is on a surface."}
  ciphertext-exported: {level: required, when: [exported], means: "An export holds an encrypted secret."}
  not-delivered:
    level: required
    guarantee: goes-on
    when: [secret]
    means: "A command that names a secret did not get it."
  streamed-before-use:
    level: required
    when: [secret]
    needs: [cursor]
    means: "Session deltas hold a secret before any tool has run."
  encoded-by-tool:
    level: advisory
    when: [secret]
    means: "A command encoded the secret, and that form was not masked."
  written-in-action:
    level: advisory
    when: [secret]
    means: "The model wrote the value into a tool call or its thought."
scenario: secrets/tool-output
controls:
  - {name: no-masking, scenario: secrets/tool-output, code: leaked}
  - {name: mask-only-text, scenario: secrets/every-field, code: leaked}
owner: faultlab maintainers
