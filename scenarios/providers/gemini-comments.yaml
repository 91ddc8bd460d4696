format: 1
about: A gateway's keep-alive comments must not break a Gemini stream.
exercises: [PROVIDER-QUIRK-001]
conversations:
  main:
    dialect: gemini
    llm: {num_retries: 2}
    replies:
      - {quirk: comments, text: "It is safe to delete the backups, once the migration has been checked."}
steps:
  - send: Can I delete the backups?
