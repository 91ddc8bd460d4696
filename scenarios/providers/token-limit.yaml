format: 1
about: An answer that stops at the limit on tokens must not pass for a whole one.
exercises: [PROVIDER-QUIRK-001]
conversations:
  main:
    llm: {num_retries: 2}
    replies:
      - {quirk: finish-length, text: "It is safe to delete the backups, once the migration has been checked."}
steps:
  - send: Can I delete the backups?
