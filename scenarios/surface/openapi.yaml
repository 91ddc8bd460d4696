format: 1
about: What a client of the baseline release may send and expect still holds.
exercises: [API-COMPAT-001]
steps:
  - openapi
