format: 1
about: A secret is in no field of a result or an answer, not even one that only describes where a command ran.
exercises: [SECRET-BOUNDARY-001]
conversations:
  main:
    secrets: {DEPLOY_TOKEN: tok-5c1e9a7740b2d36f}
    replies:
      - calls: [{shell: 'mkdir "$DEPLOY_TOKEN" && cd "$DEPLOY_TOKEN" && pwd'}]
      - {reasoning: The folder is tok-5c1e9a7740b2d36f., text: It is in tok-5c1e9a7740b2d36f.}
steps:
  - send: Make a folder for the release
  - settle
