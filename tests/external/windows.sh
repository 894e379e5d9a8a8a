#!/usr/bin/env bash
# Builds for Windows, and runs the goldens and the command-line tests under Wine. Needs Debian's wine and mingw-w64.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=x86_64-pc-windows-gnu
export WINEPREFIX="$PWD/target/tools/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LANG=C.UTF-8

rustup target add "$target"
mkdir -p "$WINEPREFIX"
[[ -d $WINEPREFIX/drive_c ]] || wineboot --init
# Rust's standard library takes its randomness from a DLL that Wine 8 lacks.
x86_64-w64-mingw32-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" -x c - -ladvapi32 <<'SOURCE'
int SystemFunction036(void *bytes, unsigned long length);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long length) { return SystemFunction036(bytes, length) & 1; }
SOURCE

trap 'wineserver --kill' EXIT
CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine CARGO_INCREMENTAL=0 cargo test --locked --target "$target" --test integration -- \
    atlases:: batch:: errors:: formats:: goldens:: import:: preview:: sheets:: variants:: windows:: writes:: "$@"
