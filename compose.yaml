# Runs the scenarios in containers: docker compose run --rm lab; docker compose down. See docs/containers.md.
name: faultlab

x-build: &build
  context: .
  network: host
  args:
    BASE: ${BASE:-debian:trixie-slim}

services:
  # Shows that the image comes up. Each run then gets a container of its own from it, which the lab can kill.
  server:
    image: faultlab-server
    pull_policy: never
    build:
      <<: *build
      dockerfile: infra/server.Dockerfile
    command: [--host, 127.0.0.1, --port, "8000"]
    environment:
      LITELLM_LOCAL_MODEL_COST_MAP: "True"
      OH_ENABLE_VSCODE: "false"
      OH_PRELOAD_TOOLS: "false"
    network_mode: none
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8000/ready"]
      interval: 2s
      start_period: 3m

  toxiproxy:
    image: faultlab-toxiproxy
    pull_policy: never
    build:
      <<: *build
      dockerfile: infra/toxiproxy.Dockerfile
    command: [-port, "${TOXIPROXY_PORT:-8474}"]
    network_mode: host
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/${TOXIPROXY_PORT:-8474}"]
      interval: 2s
      start_period: 1m

  lab:
    image: faultlab-lab
    pull_policy: never
    build:
      <<: *build
      dockerfile: infra/lab.Dockerfile
    # By default, scenarios that neither an image nor Toxiproxy blocks. An empty SCENARIOS runs them all.
    command: >-
      run --target docker:faultlab-server --toxiproxy 127.0.0.1:${TOXIPROXY_PORT:-8474} --store . ${OPTIONS:-}
      ${SCENARIOS-crash/approved-action crash/unconfirmed-action replay/from-middle replay/legacy-live
      network/black-holed-observer network/closed-provider network/lost-answer network/slow-provider}
    network_mode: host
    pid: host  # the process witness looks into the servers' containers
    init: true
    user: ${LAB_USER:-0:0}
    working_dir: ${STORE:-${PWD}/.faultlab-compose}
    volumes:  # the engine finds a server's folders by the paths that the lab knows them by
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      - ${STORE:-${PWD}/.faultlab-compose}:${STORE:-${PWD}/.faultlab-compose}
      - /tmp:/tmp
    depends_on:
      server: {condition: service_healthy}
      toxiproxy: {condition: service_healthy}
