id: API-AUTH-001
requirement: >-
  With a key configured, every route that is not marked public refuses a caller that has none, and every such socket
  closes without sending data.
why: >-
  The server runs commands and holds secrets. One route outside its guarded routers opens that to whoever reaches
  the port.
promised: >-
  agent_server/config.py, the description of session_api_keys, and the comments of _add_api_routes in api.py.
scope: {releases: "any", transports: [session, legacy]}
oracle: route-access
needs: [surface]
circumstances: [route]
codes:
  unprotected: {level: required, means: "A route answered with anything but 401 or 403."}
  socket-sends: {level: required, means: "A socket sent data."}
  socket-stays-open: {level: required, means: "A socket was not closed."}
scenario: surface/routes
controls:
  - {name: open-route, scenario: surface/routes, code: unprotected}
  - {name: open-socket, scenario: surface/routes, code: socket-sends}
owner: faultlab maintainers
