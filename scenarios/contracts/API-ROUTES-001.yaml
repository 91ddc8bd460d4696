id: API-ROUTES-001
requirement: >-
  The routes of the live OpenAPI document and of the source are exactly those of the manifest.
why: >-
  OpenAPI leaves out sockets and hidden routes, so a new way in can pass review unseen.
promised: >-
  By the manifest's owner.
scope: {releases: "any", transports: [session, legacy]}
oracle: route-manifest
needs: [surface]
circumstances: [by, route]
codes:
  unlisted: {level: required, means: "The server has a route that the manifest lacks."}
  missing: {level: required, means: "The manifest has a route that the server lacks."}
  computed: {level: required, means: "A route is made by an expression that the manifest does not allow."}
scenario: surface/routes
controls:
  - {name: unlisted-route, scenario: surface/routes, code: unlisted}
owner: faultlab maintainers
