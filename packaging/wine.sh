#!/usr/bin/env bash
# Runs a Windows command in this checkout, under Wine, with a Windows Python and uv on its PATH.
#
#     packaging/wine.sh FOLDER uv run --extra test pytest
#     xvfb-run packaging/wine.sh FOLDER uv run fvgui --demo
#
# FOLDER holds that Windows and its environment, and is set up on the first run.
# Needs uv, micromamba, and Debian's wine, wine64, wine64-preloader and binutils.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
folder=$(realpath -m "${1:?usage: wine.sh FOLDER COMMAND...}")
shift

export WINEPREFIX=$folder/prefix WINEDEBUG=-all
export WINEPATH="Z:$folder/uv/bin;Z:$folder/python;Z:$folder/python/Library/bin"
# NumPy needs functions that Wine's own C runtime lacks. A crash must end the program, not open a debugger.
export WINEDLLOVERRIDES='ucrtbase,mscms=n,b;winedbg.exe=d;mscoree,mshtml=d'
system=$WINEPREFIX/drive_c/windows/system32

windows_package() { # NAME VERSION
    micromamba create --quiet --yes --root-prefix mamba --prefix "$folder/$1" \
        --platform win-64 --channel conda-forge "$1=$2"
}

imported_functions() { # FILE LIBRARY
    objdump -p "$1" | sed -n "/DLL Name: $2/I,/^$/p" | awk '$2 ~ /^[0-9]+$/ { print $3 }'
}

stand_in_library() { # NAME. Standard input lists its functions, as `name = library.function` or `name = fail`.
    sed '1i EXPORTS' >"$1.def"
    rm -f "$system/$1.dll"
    ld -m i386pep --shared --entry 0 -o "$system/$1.dll" "$1.def" fail.obj
}

set_up() {
    windows_package python 3.11
    windows_package icu 78
    for_windows=(--quiet --python-version 3.11 --python-platform windows --only-binary :all:)
    uv pip install "${for_windows[@]}" --target uv uv imageio-ffmpeg
    mv uv/imageio_ffmpeg/binaries/ffmpeg*.exe uv/bin/ffmpeg.exe # The tests of streams run it.
    uv pip install "${for_windows[@]}" --target qt --no-deps PySide6-Essentials
    wine winecfg -v win10

    # What Windows 10 has and Wine 8 has not: a library for random numbers, ICU, and colour profiles.
    as -o fail.o <<<'.globl fail; fail: xor %eax, %eax; ret' && objcopy -O pe-x86-64 fail.o fail.obj
    stand_in_library bcryptprimitives <<<'ProcessPrng = advapi32.SystemFunction036'
    imported_functions qt/PySide6/Qt6Core.dll icuuc | sed 's/.*/& = icuuc78.&_78/' | stand_in_library icuuc
    imported_functions qt/PySide6/plugins/platforms/qwindows.dll mscms | sed 's/$/ = fail/' | stand_in_library mscms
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
