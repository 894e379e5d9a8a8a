#!/usr/bin/env bash
# Builds for 64-bit ARM and checks every golden under emulation. Needs micromamba, qemu-user and Debian's cross gcc.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=aarch64-unknown-linux-gnu
rust="$PWD/target/tools/arm-rust"

[[ -d $rust ]] || micromamba create --yes --quiet --prefix "$rust" --channel conda-forge rust=1.94 "rust-std-$target=1.94"
RUSTC="$rust/bin/rustc" CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc CARGO_INCREMENTAL=0 \
    "$rust/bin/cargo" build --release --locked --target "$target" --target-dir target/arm
qemu-aarch64 -L /usr/aarch64-linux-gnu "target/arm/$target/release/fizgig" test presets tests/cases
