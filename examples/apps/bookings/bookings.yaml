start: flask --app app run --port ${port}
env:
  HOTEL_URL: ${service}
  DB_PATH: ${storage}/bookings.db
create: {post: /conversations, keep: {id: id}}
send: {post: "/conversations/${id}/messages", json: {content: "${text}"}, keep: {approval: approval.id}}
approve: {post: "/approvals/${approval}", json: {approved: true}, keep: {approval: approval.id}}
reject: {post: "/approvals/${approval}", json: {approved: false}, keep: {approval: approval.id}}
resume: {post: "/conversations/${id}/resume", keep: {approval: approval.id}}
history: {get: "/conversations/${id}/messages"}
waiting: '"approval":'
tool: book_room
