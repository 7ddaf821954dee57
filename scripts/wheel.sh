#!/usr/bin/env bash
# Builds a wheel that carries its libraries, into dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.venv/bin:$PATH # auditwheel runs patchelf

bare=$(mktemp -d)
trap 'rm -rf "$bare"' EXIT
python -m pip wheel --quiet --no-deps --wheel-dir "$bare" .
rm -f dist/bregma-*.whl
python -m auditwheel repair --wheel-dir dist "$bare"/*.whl
