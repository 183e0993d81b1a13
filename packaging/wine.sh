#!/usr/bin/env bash
# Runs a Windows command in this checkout, under Wine, with a Windows Python and uv on its PATH.
#
#     packaging/wine.sh FOLDER uv run --extra test pytest
#     xvfb-run packaging/wine.sh FOLDER uv run fvgui --demo
#
# FOLDER holds that Windows and its environment, and is set up on the first run.
# Needs uv, micromamba, and Debian's wine, wine64 and binutils.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
folder=$(realpath -m "${1:?usage: wine.sh FOLDER COMMAND...}")
shift

export WINEPREFIX=$folder/prefix WINEDEBUG=-all
export WINEPATH="Z:$folder/uv/bin;Z:$folder/python;Z:$folder/python/Library/bin"
# NumPy needs functions that Wine's own C runtime lacks. A crash must end the program, not open a debugger.
export WINEDLLOVERRIDES='ucrtbase=n,b;winedbg.exe=d;mscoree,mshtml=d'
system=$WINEPREFIX/drive_c/windows/system32

windows_package() { # NAME VERSION
    micromamba create --quiet --yes --root-prefix mamba --prefix "$folder/$1" \
        --platform win-64 --channel conda-forge "$1=$2"
}

forwarding_library() { # NAME. Standard input lists its functions, each as `name = library.function`.
    sed '1i EXPORTS' >"$1.def"
    ld -m i386pep --shared --entry 0 -o "$system/$1.dll" "$1.def" nothing.obj
}

set_up() {
    windows_package python 3.11
    windows_package icu 78
    for_windows=(--quiet --python-version 3.11 --python-platform windows --only-binary :all:)
    uv pip install "${for_windows[@]}" --target uv uv imageio-ffmpeg
    mv uv/imageio_ffmpeg/binaries/ffmpeg*.exe uv/bin/ffmpeg.exe # The tests of streams run it.
    uv pip install "${for_windows[@]}" --target qt --no-deps PySide6-Essentials
    wine winecfg -v win10

    # Windows 10 has two libraries that Wine 8 has not: one for random numbers, and ICU, which Qt links to.
    as -o nothing.o </dev/null && objcopy -O pe-x86-64 nothing.o nothing.obj
    forwarding_library bcryptprimitives <<<'ProcessPrng = advapi32.SystemFunction036'
    objdump -p qt/PySide6/Qt6Core.dll | sed -n '/DLL Name: icuuc/,/^$/p' | grep -oE '\b(ucnv|UCNV|u)_\w+$' |
        sed 's/.*/& = icuuc78.&_78/' | forwarding_library icuuc
    cp --remove-destination icu/Library/bin/icu{uc,dt}78.dll python/ucrtbase.dll "$system"
    rm -r qt
    touch is-set-up
}

if [ ! -f "$folder/is-set-up" ]; then
    mkdir -p "$folder"
    (cd "$folder" && set_up)
fi
cd "$checkout"
export UV_PYTHON=Z:$folder/python/python.exe UV_PROJECT_ENVIRONMENT=Z:$folder/environment
# Python under Wine cannot start on a Linux file as its output, so that goes through a pipe.
wine "$@" 2>&1 | cat
