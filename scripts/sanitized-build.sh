# shellcheck shell=bash
# The build folders of `./dev sanitize` and `./dev fuzz`. The caller has sourced build.sh.

# configure_sanitized address|thread: from then on, $build is that sanitizer's folder.
configure_sanitized() {
  build=${root:?}/build-$1
  install_packages build demo test sanitize
  [[ ! -f $build/build.ninja ]] || return 0
  say "Configuring"
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DSTEADYHAND_SANITIZER="$1" \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 >&2
}
