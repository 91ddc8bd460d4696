format: 1
about: The network loses the answers to sends from three clients. Readers then agree on which were taken, and where.
exercises: [LOG-LINEAR-001]
steps:
  - queue: First
  - {degrade: api, lose: answers}
  - concurrently:
      one: [{queue: From one, times: 3}]
      two: [{queue: From two, times: 3}]
      three: [{queue: From three, times: 3}]
  - heal: api
  - expect: {sql: "FROM calls WHERE op = 'queue' AND outcome = 'unknown'", rows: 9}
  - concurrently:
      one: [{queue: From one, times: 4}]
      short-pages: [{history: , page_size: 4, times: 3}]
      long-pages: [{history: , times: 5}]
