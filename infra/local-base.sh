#!/usr/bin/env bash
# Makes a Debian base image without a registry, for the BASE argument of the Dockerfiles here.
set -euo pipefail
(($# == 1)) || { echo "usage: $0 IMAGE" >&2; exit 2; }
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
unshare --mount debootstrap --variant=minbase trixie "$root" >/dev/null
rm -f "$root"/var/cache/apt/archives/*.deb
# The builds must trust the package mirrors that this machine trusts.
install -D -m 644 /etc/ssl/certs/ca-certificates.crt "$root/usr/local/share/ca-certificates/host.crt"
tar -C "$root" -c . | docker import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin' - "$1"
