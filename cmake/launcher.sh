#!/bin/sh
# Starts idemsim, which loads its libraries from the lib folder of this download.
set -eu
libexec=$(dirname "$(readlink -f "$0")")/../libexec
# The dynamic loader finds the program's folder through /proc, which a bare chroot does not have.
[ -e /proc/self/exe ] || export LD_ORIGIN_PATH="$libexec"
export MARIADB_PLUGIN_DIR="$libexec/../lib"
exec "$libexec/idemsim" "$@"
