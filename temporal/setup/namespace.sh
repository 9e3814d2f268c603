#!/bin/sh
# Makes Strix's namespace, or sets its retention. The server's port opens before it serves, hence the tries.
set -eu

set -- --address "$TEMPORAL_ADDRESS" --namespace "$TEMPORAL_NAMESPACE" --retention "$RETENTION"
for _ in $(seq 30); do
    if temporal operator namespace update "$@" 2>/dev/null || temporal operator namespace create "$@"; then
        exit 0
    fi
    sleep 2
done
exit 1
