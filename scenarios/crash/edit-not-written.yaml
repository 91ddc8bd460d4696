format: 1
about: The result of an edit cannot be stored. The next run must not make the edit again.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    tools: [file_editor]
    files: {notes.txt: "first\n"}
    replies:
      - calls: [{tool: file_editor, arguments: {command: insert, path: "${workspace}/notes.txt", insert_line: 1, new_str: second}}]
      - text: Done.
when:
  - {at: store/main/observation, do: [{disk: fail}]}
steps:
  - send: Add a line
  - settle
  - run
  - settle
