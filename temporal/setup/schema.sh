#!/bin/sh
# Makes Temporal's two databases, or brings them up to this image's version. Safe to run at every start.
set -eu

for pair in temporal:temporal temporal_visibility:visibility; do
    set -- --plugin postgres12 --ep postgres -p 5432 -u temporal --db "${pair%:*}"
    temporal-sql-tool "$@" create
    temporal-sql-tool "$@" setup-schema -v 0.0
    temporal-sql-tool "$@" update-schema -d "/etc/temporal/schema/postgresql/v12/${pair#*:}/versioned"
done
