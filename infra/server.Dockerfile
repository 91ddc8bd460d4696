# A release of the Agent Server, started as in its makers' images: under tini, by a user who is not root.
ARG BASE=debian:trixie-slim

FROM ${BASE}
RUN apt-get update -qq \
 && apt-get install -qq -y --no-install-recommends ca-certificates curl git procps python3-venv tini tmux \
 && rm -rf /var/lib/apt/lists/*

ARG RELEASE=1.58.2
# A release may not start with later dependencies: give the date of its upload plus three days.
ARG AS_OF=2026-10-28T03:25:04Z
RUN export SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
 && python3 -m venv /tmp/uv && /tmp/uv/bin/pip install --quiet --no-cache-dir uv \
 && python3 -m venv --without-pip /agent-server \
 && /tmp/uv/bin/uv pip install --quiet --no-cache --compile-bytecode --python /agent-server --exclude-newer "$AS_OF" \
      "openhands-agent-server==$RELEASE" "openhands-sdk==$RELEASE" "openhands-tools==$RELEASE" \
 && rm -rf /tmp/uv \
 && useradd --create-home --uid 10001 openhands

USER openhands
WORKDIR /home/openhands
ENTRYPOINT ["tini", "--", "/agent-server/bin/python", "-m", "openhands.agent_server"]
