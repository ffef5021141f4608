# shellcheck shell=bash
# Configures and builds in build/. The caller sets $root and has sourced install.sh.

build=${root:?}/build

project_version() { sed -n 's/^project(steadyhand VERSION \([^ ]*\) .*/\1/p' "$root/CMakeLists.txt"; }

# One job a core, as far as each can have the 1.25 GiB that the largest files take.
job_count() {
  if [[ -n ${STEADYHAND_JOBS:-} ]]; then
    echo "$STEADYHAND_JOBS"
    return
  fi
  local jobs bytes file limit period
  jobs=$(nproc)
  bytes=$(($(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo) * 1024))
  # A container may have less than its machine.
  for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
    if [[ -r $file ]] && read -r limit <"$file" && [[ $limit != max ]]; then
      bytes=$((limit < bytes ? limit : bytes))
    fi
  done
  file=/sys/fs/cgroup/cpu.max
  if [[ -r $file ]] && read -r limit period <"$file" && [[ $limit != max ]]; then
    limit=$(((limit + period - 1) / period))
    jobs=$((limit < jobs ? limit : jobs))
  fi
  limit=$((bytes / (1280 << 20)))
  jobs=$((limit < jobs ? limit : jobs))
  echo $((jobs > 1 ? jobs : 1))
}

is_configured_with() { grep -qsx "$1:BOOL=$2" "$build/CMakeCache.txt"; }

# configure ON|OFF: whether the tests are needed, and with them GoogleTest. Once on, they stay on.
configure() {
  local tests=$1 werror=${STEADYHAND_WERROR:-OFF}
  if is_configured_with STEADYHAND_TESTS ON; then tests=ON; fi
  if is_configured_with STEADYHAND_WERROR ON; then werror=${STEADYHAND_WERROR:-ON}; fi
  if [[ -f $build/build.ninja ]] && is_configured_with STEADYHAND_TESTS "$tests" &&
    is_configured_with STEADYHAND_WERROR "$werror"; then
    return
  fi
  say "Configuring"
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING \
    -DSTEADYHAND_TESTS="$tests" -DSTEADYHAND_WERROR="$werror" >&2
}

# compile TARGET...
compile() {
  local jobs
  jobs=$(job_count)
  say "Building, $jobs at a time"
  NINJA_STATUS='[%f/%t, %e s] ' ninja -C "$build" -j "$jobs" "$@" >&2
}

build_programs() {
  configure OFF
  compile programs
}

# What the end-to-end tests run beside the product.
provide_test_tools() {
  # PostgreSQL may have been upgraded since.
  rm -rf "$build/blank-postgres"
  make_venv "$build/e2e-venv" "$root/tests/e2e/requirements.txt"
  # Each time, so that its stubs follow the protos.
  "$build/e2e-venv/bin/pip" install --quiet --disable-pip-version-check --no-index \
    --no-build-isolation --editable "$root/clients/python"
  provide_program go
  provide_program node
  provide_grpcurl
}
