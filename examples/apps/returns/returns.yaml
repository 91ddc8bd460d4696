start: uvicorn app:app --port ${port}
env:
  WAREHOUSE_URL: ${service}
  PYDANTIC_AI_NO_VERSION_CHECK: "1"
protocol: ag-ui
send: {post: /agent}
tool: book_pickup
