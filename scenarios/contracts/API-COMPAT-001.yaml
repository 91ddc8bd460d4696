id: API-COMPAT-001
requirement: >-
  The live OpenAPI document keeps every route and field of the baseline's, and asks no more of a caller. A widened
  response is an advisory.
why: >-
  Released clients are generated from that document, and are not upgraded with the server.
promised: >-
  By the OpenAPI document that the baseline release serves. A route that it marks as deprecated is not promised to
  stay, so its removal is an advisory.
scope: {releases: "any", transports: []}
oracle: compatibility
needs: [surface]
circumstances: [at, was]
codes:
  route-removed:
    level: required
    means: "An operation is gone."
    unpromised:
      - was=deprecated
  field-removed: {level: required, means: "A parameter, a field or a successful response is gone."}
  input-required: {level: required, means: "An input is newly required."}
  input-narrowed: {level: required, means: "An input no longer accepts some value."}
  type-changed: {level: required, means: "A response's value has another type altogether."}
  response-widened: {level: advisory, means: "A response may hold something that it could not."}
scenario: surface/openapi
controls:
  - {name: drop-route, scenario: surface/openapi, code: route-removed}
  - {name: require-input, scenario: surface/openapi, code: input-required}
owner: faultlab maintainers
