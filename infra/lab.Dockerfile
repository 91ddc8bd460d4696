# The lab, for targets that are images: it holds no server and none of a server's tools.
ARG BASE=debian:trixie-slim

FROM ${BASE}
RUN apt-get update -qq \
 && apt-get install -qq -y --no-install-recommends ca-certificates libseccomp2 python3-venv \
 && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml requirements.lock README.md faultlab.py /source/
COPY infra/build_wheel.py /source/infra/
COPY lab /source/lab
COPY peers /source/peers
COPY witnesses /source/witnesses
COPY scenarios /source/scenarios
RUN python3 -m venv /faultlab \
 && /faultlab/bin/pip install --quiet --no-cache-dir --constraint /source/requirements.lock /source
ENTRYPOINT ["/faultlab/bin/faultlab"]
