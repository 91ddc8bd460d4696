#!/usr/bin/env bash
# Runs a command with DOCKER_HOST set to an engine of its own, and then removes the engine with all that it held.
# The engine has no bridge and no firewall rules, so it changes nothing in this machine's network.
set -euo pipefail
(($#)) || { echo "usage: $0 COMMAND [ARGUMENT...]" >&2; exit 2; }
[ "$(id -u)" = 0 ] || { echo "$0: dockerd needs root" >&2; exit 3; }
command -v dockerd >/dev/null || { echo "$0: dockerd is not installed (Debian's package is docker.io)" >&2; exit 3; }

home=$(mktemp -d /tmp/engine-XXXXXX)
chmod 711 "$home"
name=$(basename "$home")
echo "{\"deprecated-key-path\": \"$home/key.json\"}" >"$home/daemon.json"
dockerd --version | grep -q 'version 20\.' || echo '{}' >"$home/daemon.json" # later ones keep no key

# In a session of its own, so that Ctrl-C leaves the command an engine to tidy up with; and in a mount namespace
# of its own, so that its mounts go when it does.
setpriv --pdeathsig TERM setsid unshare --mount --propagation slave dockerd \
  --bridge=none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false \
  --config-file "$home/daemon.json" --data-root "$home/data" --exec-root "$home/x" --pidfile "$home/pid" \
  --containerd-namespace "$name" --containerd-plugins-namespace "$name-plugins" \
  --exec-opt native.cgroupdriver=cgroupfs --cgroup-parent "/$name" \
  --host "unix://$home/socket" </dev/null >"$home/log" 2>&1 &
engine=$!

finish() {
  kill "$engine" 2>/dev/null || true
  wait "$engine" || true
  rmdir /sys/fs/cgroup/"$name" /sys/fs/cgroup/*/"$name" 2>/dev/null || true
  rm -rf "$home"
}
trap finish EXIT

ready() { curl -qfs --max-time 5 --noproxy '*' --unix-socket "$home/socket" http://localhost/_ping >/dev/null; }
until ready; do
  if ((SECONDS > 120)) || ! kill -0 "$engine" 2>/dev/null; then
    echo "$0: dockerd did not start:" >&2
    tail -5 "$home/log" >&2
    exit 3
  fi
  sleep 0.1
done
DOCKER_HOST="unix://$home/socket" "$@"
