format: 1
about: Three senders and two paging readers, one of them starting runs, see one log.
exercises: [LOG-LINEAR-001]
steps:
  - queue: First
  - queue: Second
  - history
  - queue: Third
  - history
  - concurrently:
      one: [{queue: From one, times: 8}]
      two: [{queue: From two, times: 8}]
      runner: [{send: Run, times: 4}]
      short-pages: [{history: , page_size: 7, times: 4}]
      long-pages: [{history: , page_size: 40, times: 10}]
  - settle
  - {history: , page_size: 30}
