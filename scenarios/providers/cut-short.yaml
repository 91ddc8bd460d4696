format: 1
about: An answer whose stream ends with no finish reason must not pass for a whole one.
exercises: [PROVIDER-QUIRK-001]
conversations:
  main:
    llm: {num_retries: 2}
    replies:
      - {quirk: cut-short, text: "It is safe to delete the backups, once the migration has been checked."}
steps:
  - send: Can I delete the backups?
