format: 1
about: The server dies while it stores one of many messages. Each send that lost its answer is in the log once, or not at all.
exercises: [LOG-LINEAR-001, LOG-DURABLE-001]
when:
  - {at: "store/main/user_message#8", hold: storing}
steps:
  - concurrently:
      one: [{queue: From one, times: 8}]
      two: [{queue: From two, times: 8}]
      three: [{queue: From three, times: 8}]
      reader: [{history: , page_size: 5, times: 6}]
      nemesis: [{reach: storing}, kill]
  - expect: {sql: "FROM calls WHERE op = 'queue' AND outcome = 'unknown' LIMIT 1", rows: 1}
  - start
  - concurrently:
      one: [{queue: From one, times: 4}]
      two: [{queue: From two, times: 4}]
      reader: [{history: , page_size: 5, times: 3}]
