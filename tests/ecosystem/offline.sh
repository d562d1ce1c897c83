#!/bin/sh
# Run a command in a network namespace that has only loopback (Linux). Ray asks for cloud metadata
# even with its usage statistics off, and here it can reach nothing.
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' offline "$@"
