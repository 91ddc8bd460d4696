id: LAYERS-001
requirement: >-
  A package depends only on those that it may, in any form of import and through any chain. Every top-level package
  is classified. A class with owners is constructed only by them.
why: >-
  The SDK is installed without the other packages, so one import upward breaks its users. A second place that builds
  a conversation's service or lease bypasses the checks of the first.
promised: >-
  By the dependencies that each project's pyproject.toml declares. The owners are the schedule's.
scope: {releases: "any", transports: []}
oracle: layering
needs: [surface]
circumstances: [module, of, package, to]
codes:
  forbidden-import: {level: required, means: "A package reaches one that it may not use."}
  unclassified: {level: required, means: "A top-level package is in no layer."}
  foreign-construction: {level: required, means: "A class is constructed outside its owners."}
scenario: structure/layers
controls:
  - {name: sdk-imports-tools, scenario: structure/layers, code: forbidden-import}
  - {name: second-event-service, scenario: structure/layers, code: foreign-construction}
owner: faultlab maintainers
