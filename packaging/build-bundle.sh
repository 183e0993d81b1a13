#!/usr/bin/env bash
# Builds the Linux bundle as DIR/fvgui, and tries it. Needs uv, binutils and debian-packages.txt.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
out=$(realpath -m "${1:?usage: build-bundle.sh DIR}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The bundle takes the CPU runtime: the GPU one is hundreds of megabytes, and useless without CUDA's libraries.
echo onnxruntime-gpu >excluded.txt
uv venv --quiet
uv pip install --quiet --python .venv --excludes excluded.txt --reinstall-package fvgui \
    --group "$checkout/pyproject.toml:bundle" "$checkout"
.venv/bin/pyinstaller --noconfirm --log-level WARN --distpath "$out" "$checkout/packaging/fvgui.spec"
cp "$checkout"/{LICENSE,CHANGELOG.md} "$checkout"/packaging/{fvgui.desktop,fvgui.png,60-fvgui.rules} "$out/fvgui/"

.venv/bin/python "$checkout/packaging/try_install.py" "$out/fvgui/fvgui"
