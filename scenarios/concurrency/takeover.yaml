format: 1
about: After a takeover, clients of both servers send and read. The old owner refuses sends, and serves a stale history.
exercises: [LOG-LINEAR-001, LEASE-FENCE-001]
servers:
  a: {env: {OH_LEASE_TTL_SECONDS: 2}}
  b: {}
steps:
  - concurrently:
      one: [{queue: From one, times: 4}]
      two: [{queue: From two, times: 4}]
      reader: [{history: , page_size: 5, times: 3}]
  - freeze: a
  - start: b
  - {queue: To the new owner, server: b}
  - thaw: a
  - concurrently:
      new-sender: [{queue: At b, server: b, times: 5}]
      new-reader: [{history: , server: b, page_size: 5, times: 3}]
      old-sender: [{queue: At a, server: a, times: 3}]
      old-reader: [{history: , server: a, page_size: 5, times: 3}]
