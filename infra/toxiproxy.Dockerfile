ARG BASE=debian:trixie-slim

FROM ${BASE} AS build
RUN apt-get update -qq && apt-get install -qq -y --no-install-recommends ca-certificates golang-go
COPY infra/install-toxiproxy.sh infra/toxiproxy.module /infra/
RUN /infra/install-toxiproxy.sh /built

FROM ${BASE}
COPY --from=build /built/toxiproxy-server /usr/local/bin/
USER 65534:65534
ENTRYPOINT ["toxiproxy-server", "-host", "127.0.0.1"]
