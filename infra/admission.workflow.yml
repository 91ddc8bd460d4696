# A merge gate for the server's repository: copy it to .github/workflows/. docs/admission.md sets it up.
# It has not been run on GitHub. A public repository must first allow pull_request_target in an Actions policy.
#
# On pull_request_target, GitHub runs this file as the default branch has it, so a pull request cannot edit it. No step
# runs anything of the candidate's but `faultlab admit`, which confines it, and its job is given no secret.
name: faultlab admission
on:
  pull_request_target:
    branches: [main] # a check belongs to a commit, so one earned against another branch would count here too
    types: [opened, reopened, synchronize, edited]
permissions:
  contents: read
concurrency:
  group: faultlab-admission-${{ github.event.pull_request.number }}
  cancel-in-progress: true
env:
  FAULTLAB: ${{ vars.FAULTLAB }}
  OWNER_KEY: ${{ vars.FAULTLAB_OWNER }}
  BUNDLE: ${{ vars.FAULTLAB_BUNDLE }}
  HEAD: ${{ github.event.pull_request.head.sha }}
  BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
jobs:
  admit:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    outputs:
      signer: ${{ steps.key.outputs.signer }}
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: trusted
          sparse-checkout: faultlab-gate
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          path: candidate
          fetch-depth: 0
          persist-credentials: false
          allow-unsafe-pr-checkout: true # a fork's code runs only inside faultlab's sandbox; add no step that runs it
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install
        run: |
          sudo apt-get update -qq && sudo apt-get install -qq -y bubblewrap tmux
          sudo sysctl -q kernel.apparmor_restrict_unprivileged_userns=0
          pip install "$FAULTLAB"
          printenv OWNER_KEY > owner.pub
      - name: Make a key for this run alone, before the candidate runs
        id: key
        run: |
          faultlab bundle keygen run
          echo "signer=$(base64 -w0 run.pub)" >> "$GITHUB_OUTPUT"
      - name: Admit
        run: |
          trap 'echo "::$pause::"' EXIT
          pause=$(openssl rand -hex 16) # what the candidate prints must not be taken for a workflow command
          echo "::stop-commands::$pause"
          faultlab admit --target candidate --base "origin/$BASE_BRANCH" --key run.key --out evidence \
            --gate trusted/faultlab-gate --owner owner.pub --bundle "$BUNDLE"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: evidence
          path: evidence
          overwrite: true

  publish:
    needs: admit
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: faultlab
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: trusted
          sparse-checkout: faultlab-gate
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v8
        with:
          name: evidence
          path: evidence
      - name: Verify
        id: verify
        env:
          GH_TOKEN: ${{ github.token }}
          SIGNER: ${{ needs.admit.outputs.signer }}
        run: |
          pip install "$FAULTLAB"
          printenv OWNER_KEY > owner.pub
          printenv SIGNER | base64 -d > run.pub
          base=$(gh api "repos/$GITHUB_REPOSITORY/git/ref/heads/$BASE_BRANCH" --jq .object.sha)
          trap 'echo "::$pause::"' EXIT
          pause=$(openssl rand -hex 16)
          echo "::stop-commands::$pause"
          faultlab verify evidence --signer run.pub --head "$HEAD" --base "$base" \
            --gate trusted/faultlab-gate --owner owner.pub --bundle "$BUNDLE"
      - if: always()
        id: app
        uses: actions/create-github-app-token@v3
        with:
          app-id: ${{ vars.FAULTLAB_APP_ID }}
          private-key: ${{ secrets.FAULTLAB_APP_KEY }}
          permission-checks: write
      - name: Publish
        if: always()
        env:
          GH_TOKEN: ${{ steps.app.outputs.token }}
          # GitHub lets a skipped or neutral check satisfy a requirement, so there are only these two.
          CONCLUSION: ${{ steps.verify.outcome == 'success' && 'success' || 'failure' }}
        run: |
          gh api "repos/$GITHUB_REPOSITORY/check-runs" --silent -f name=faultlab -f head_sha="$HEAD" \
            -f status=completed -f conclusion="$CONCLUSION" \
            -f details_url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
