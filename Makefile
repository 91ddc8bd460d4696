PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
LOWEST := .tools/lowest
TOXIPROXY := .tools/toxiproxy-server
# One quick control of every contract.
QUICK_CONTROLS := misparent-recovery pause-crashes open-route drop-route unlisted-route summarise-half \
	forget-policy-on-load share-prompts drop-tool-results ignore-policy run-tool-twice skip-tool ignore-denial \
	interrupt-only-pauses block-loop-on-error sdk-imports-tools steal-lease alter-event double-send \
	count-ignores-filters goal-always-complete ignore-tool-changes queue-runs hide-latest-message trim-chunks \
	delete-renames retry-too-often never-stuck fail-after-tool undeclared-dependency no-masking \
	drop-buffer-at-stop omit-legacy-event omit-replayed-event drop-abort \
	skip-on-resume fail-completed-call invent-token-limit replay-only-answers log-to-output \
	forget-first-answer drop-falsy-arguments
export PATH := $(CURDIR)/.tools:$(PATH)

.PHONY: run test slow-tests scenarios wheel-proofs app-proofs library-proofs table tutorials lowest lint setup \
	compiled lock toxiproxy workflows campaign-proofs admission-proofs regressions bench-admission bench-campaign \
	containers controls track-record quick-controls knossos relations bench bench-explore bench-agent-file \
	bench-libraries bench-against bench-unseen bench-watch bench-sweep bench-entered bench-coverage bench-agents \
	bench-provider bench-judging bench-import bench-checker repeatability

run: $(READY)
	$(BIN)/faultlab run $(ARGS)

test: compiled
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m 'not slow' $(ARGS)

slow-tests: compiled
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m slow $(ARGS)

scenarios: $(READY)
	CI=true EVERY_SCENARIO=1 $(BIN)/pytest tests/cli/test_shipped.py tests/agents/test_real_agents.py::test_it_conforms $(ARGS)

wheel-proofs: $(READY)
	CI=true $(BIN)/pytest -v --durations=0 tests/plugins/proof.py $(ARGS)

app-proofs: compiled
	CI=true $(BIN)/pytest -v -s --durations=0 tests/agent_file/proof.py $(ARGS)

library-proofs: compiled
	CI=true $(BIN)/pytest -v --durations=0 tests/agents/libraries_proof.py $(ARGS)

# Plays the portable suite on every agent and setting, and rewrites the README's table.
table: compiled
	$(BIN)/faultlab compare $(ARGS)
	$(BIN)/python infra/readme_table.py .faultlab/comparison/matrix.md

tutorials: $(READY)
	CI=true $(BIN)/pytest -v --durations=0 tests/tutorials/proof.py $(ARGS)

# The oldest release of each dependency that pyproject.toml allows. The providers' packages need newer ones.
lowest: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable '.[cluster]'
	$(BIN)/uv pip install --quiet --python $(LOWEST) pytest pytest-xdist hypothesis jsonschema
	$(LOWEST)/bin/pytest --numprocesses 2 --dist loadfile -m 'not server' \
		--ignore tests/peers/test_official_clients.py --ignore tests/peers/test_tool_conversations.py \
		--ignore tests/report/test_page.py $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(READY)

# As an installed lab is. Under PYTHONDONTWRITEBYTECODE, each command that a test starts would compile the lab again.
compiled: $(READY)
	$(BIN)/python -m compileall -q lab peers witnesses

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "faultlab needs Python 3.11 or newer: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

lock: $(READY)
	$(BIN)/uv pip compile --quiet --extra dev --universal --python-version 3.11 --no-annotate \
		--custom-compile-command 'make lock' --output-file requirements.lock pyproject.toml

toxiproxy: $(TOXIPROXY)

$(TOXIPROXY): infra/toxiproxy.module infra/install-toxiproxy.sh
	infra/install-toxiproxy.sh $(@D)

workflows: .tools/actionlint
	.tools/actionlint infra/*.workflow.yml

.tools/actionlint: infra/actionlint.module
	CGO_ENABLED=0 GOBIN=$(CURDIR)/.tools go install $$(cat $<)

campaign-proofs: $(READY)
	CI=true $(BIN)/pytest -v -s --durations=0 tests/campaign/proof.py $(ARGS)

admission-proofs: $(READY)
	CI=true $(BIN)/pytest -v --durations=0 tests/packs/admission/proof.py $(ARGS)

regressions: $(READY)
	CI=true $(BIN)/pytest -v --durations=0 tests/regressions/proof.py $(ARGS)

bench-admission: $(READY)
	$(BIN)/python benchmarks/admission.py

bench-campaign: $(READY)
	$(BIN)/python benchmarks/campaigns.py

containers: $(READY)
	CI=true $(BIN)/pytest -v --durations=5 tests/containers/proof.py $(ARGS)

controls track-record: $(READY)
	$(BIN)/faultlab $@ $(ARGS)

quick-controls: $(READY)
	$(BIN)/faultlab controls $(QUICK_CONTROLS) $(ARGS)

# KNOSSOS is a clone of github.com/jepsen-io/knossos, whose histories are in no package.
knossos: $(READY)
	KNOSSOS='$(KNOSSOS)' $(BIN)/pytest tests/oracles/linearizability/knossos_proof.py $(ARGS)

relations: $(READY)
	$(BIN)/faultlab relations
	$(BIN)/faultlab relations --controls

bench: $(READY)
	$(BIN)/python benchmarks/fork_server.py

bench-explore: compiled
	$(BIN)/python benchmarks/exploring.py

bench-agent-file: compiled
	$(BIN)/python -m benchmarks.agent_file

bench-libraries: compiled
	$(BIN)/python -m benchmarks.libraries $(ARGS)

bench-against: compiled
	$(BIN)/python benchmarks/against.py $(ARGS)

bench-unseen: compiled
	$(BIN)/python benchmarks/unseen_bugs.py $(ARGS)

bench-watch: $(READY)
	$(BIN)/python benchmarks/watch.py

bench-sweep: $(READY)
	$(BIN)/python benchmarks/sweeps.py $(ARGS)

bench-entered: $(READY)
	$(BIN)/python benchmarks/entered_functions.py

bench-coverage: $(READY)
	$(BIN)/python benchmarks/coverage_cost.py

bench-agents: $(READY)
	$(BIN)/python benchmarks/agents.py $(ARGS)

bench-provider: $(READY)
	$(BIN)/python benchmarks/against_aimock.py

bench-judging: $(READY)
	$(BIN)/python benchmarks/judging.py

bench-import: $(READY)
	$(BIN)/python benchmarks/importing.py

bench-checker: $(READY)
	$(BIN)/python benchmarks/against_porcupine.py
	$(BIN)/python benchmarks/long_log.py

repeatability: $(READY)
	$(BIN)/python benchmarks/repeatability.py $(ARGS)
