format: 1
about: A secret that the agent finds in a file, and then repeats, is masked though no command ever asked for it.
exercises: [SECRET-BOUNDARY-001]
conversations:
  main:
    tools: [file_editor]
    secrets: {DEPLOY_TOKEN: tok-5c1e9a7740b2d36f}
    files: {deploy.env: "TOKEN=${secret.DEPLOY_TOKEN}"}
    replies:
      - calls: [{tool: file_editor, arguments: {command: view, path: "${workspace}/deploy.env"}}]
      - text: It holds ${secret.DEPLOY_TOKEN}.
steps:
  - send: What is in deploy.env?
  - settle
