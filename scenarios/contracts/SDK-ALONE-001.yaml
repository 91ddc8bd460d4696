id: SDK-ALONE-001
requirement: >-
  The SDK, installed with only its declared dependencies, completes a conversation.
why: >-
  Beside the server, a dependency that the SDK forgot to declare is there anyway. Only its own users find out.
promised: >-
  By openhands-sdk being a distribution of its own, and by its pyproject.toml.
scope: {releases: "any", transports: []}
oracle: standalone
needs: [surface]
circumstances: []
codes:
  cannot-run: {level: required, means: "The program failed, or did not end."}
  wrong-answer: {level: required, means: "It ended without the model's answer."}
  not-alone: {level: required, means: "Installing it brought another package of the target."}
scenario: structure/sdk-alone
controls:
  - {name: undeclared-dependency, scenario: structure/sdk-alone, code: cannot-run}
owner: faultlab maintainers
