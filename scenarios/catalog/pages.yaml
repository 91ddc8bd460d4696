format: 1
about: The list of conversations comes in pages and in each order, and a conversation that is used moves to the front.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], with: {tags: {name: first}}}
  second: {tools: [], with: {tags: {name: second}}}
  third: {tools: [], with: {tags: {name: third}}}
steps:
  - request: GET /api/conversations/search?sort_order=CREATED_AT_DESC&limit=1
    answer: {items: [{tags: {name: third}}]}
    keep: {page: next_page_id}
  - request: GET /api/conversations/search?sort_order=CREATED_AT_DESC&limit=2&page_id=${kept.page}
    answer: {items: [{tags: {name: second}}, {tags: {name: first}}], next_page_id: null}
  - {send: Hello, conversation: second}
  - {settle: , conversation: second}
  - &by_use
    request: GET /api/conversations/search?sort_order=UPDATED_AT
    answer: {items: [{tags: {name: first}}, {tags: {name: third}}, {tags: {name: second}}]}
  - request: GET /api/conversations?ids=${conversation}&ids=00000000-0000-4000-8000-000000000000
    answer: [{tags: {name: first}}, null]
  - {request: "GET /api/conversations/count?status=finished", answer: 1}
  - stop
  - start
  - *by_use
  - {request: "PATCH /api/conversations/${conversation}", body: {tags: {name: renamed}}, status: 200}
  - {request: "GET /api/conversations/${conversation}", answer: {title: null, tags: {name: renamed}}}
  - {request: "PATCH /api/conversations/${conversation}", body: {title: Named}, status: 200}
  - &named {request: "GET /api/conversations/${conversation}", answer: {title: Named, tags: {name: renamed}}}
  - kill
  - start
  - *named
