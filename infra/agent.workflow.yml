# Tests your agent on each pull request: copy it to .github/workflows/. It has not been run on GitHub.
# Set the repository's variable FAULTLAB to the git URL or the wheel from which you install faultlab.
name: faultlab
on: pull_request
permissions:
  contents: read
jobs:
  agent:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt
      - run: pipx run --spec "$FAULTLAB" faultlab run --adapter agent.yaml
        env:
          FAULTLAB: ${{ vars.FAULTLAB }}
