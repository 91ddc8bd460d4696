about: The model keeps calling one tool with invalid arguments, and calls something else between two tries.
conversations:
  main:
    replies:
      - &invalid {calls: [{tool: issue_large_refund, arguments: {order: A1, amount: much}}]}
      - calls: [{effect: first}]
      - *invalid
      - calls: [{effect: second}]
      - *invalid
      - text: I give up.
steps:
  - send: Refund my orders
  - settle
