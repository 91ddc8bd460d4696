# A GitHub Actions workflow for the server's repository: copy it to .github/workflows/, and set the variable FAULTLAB
# to what pip should install, such as git+URL@REV. The store is cached from night to night, and holds the history.
# It has not been run on GitHub.
name: faultlab nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: faultlab-nightly
jobs:
  campaign:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
        with:
          path: server
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install
        env:
          FAULTLAB: ${{ vars.FAULTLAB }}
        run: |
          sudo apt-get update -qq && sudo apt-get install -qq -y tmux
          sudo sysctl -q kernel.apparmor_restrict_unprivileged_userns=0 # scenarios with pid1 need a user namespace
          pip install "$FAULTLAB"
      - uses: actions/cache/restore@v6
        with:
          path: .faultlab
          key: faultlab-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: faultlab-
      - run: faultlab campaign nightly --target ./server --markdown "$GITHUB_STEP_SUMMARY" --html out/report.html --junit out/junit.xml
      - if: always()
        run: faultlab prune --older-than 14d --max-size 2GB
      - if: always()
        uses: actions/cache/save@v6
        with:
          path: .faultlab
          key: faultlab-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: faultlab
          include-hidden-files: true
          path: |
            out
            .faultlab/findings
