#!/usr/bin/env bash
# Runs every linter on the given files, or on all of the project's, and fails if any objects.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

files=()
for file in "$@"; do
  [[ -f $file ]] || fail "No such file: $file"
  files+=("$(realpath --relative-to="$root" "$file")")
done
cd "$root"
if (($# == 0)); then
  mapfile -t files < <(find . \( -path './build' -o -path './build-*' -o -path './.*' ! -path './.ci*' \
    -o -path ./clients/python/src/steadyhand/v1 \) -prune -o -type f -printf '%P\n' | sort)
fi

cpp=() protos=() shell=() python=() go=() node=() console=() page=() report=() chart=()
for file in "${files[@]}"; do
  case $file in
    *.cc | *.h) cpp+=("$file") ;;
    proto/* | buf.yaml) protos+=("$file") ;;
    *.sh | dev | .ci/run | deploy/debian/p*) shell+=("$file") ;;
    services/gateway/console/* | scripts/console/* | biome.json) console+=("$file") ;;
    services/executor/browser/page/scripts/*.js) page+=("$file") ;;
    services/recorder/export/page/*) report+=("$file") ;;
    *.py) python+=("$file") ;;
    *.go) go+=("$file") ;;
    clients/examples/*.mjs) node+=("$file") ;;
    helm/* | deploy/manifests.yaml) chart+=("$file") ;;
  esac
done

failed=()
# check NAME COMMAND...
check() {
  say "$1"
  "${@:2}" || failed+=("$1")
}

install_packages lint
if ((${#shell[@]} > 0)); then
  check shellcheck shellcheck --external-sources "${shell[@]}"
fi
if ((${#protos[@]} > 0)); then
  provide_tool buf
  check "buf lint" buf lint
  check "buf format" buf format --diff --exit-code
  check "buf breaking" buf breaking --against proto/released.binpb --exclude-imports
fi
if ((${#chart[@]} > 0)); then
  provide_tool helm kubernetes-helm
  check "helm lint" helm lint --quiet --strict helm/steadyhand --set image.registry=example.com
  check "helm lint with every option" helm lint --quiet --strict helm/steadyhand \
    --values tests/cluster/every-option.yaml
  check "rendered manifests" diff deploy/manifests.yaml <(deploy/render-manifests.sh)
fi
if ((${#python[@]} > 0)); then
  tools=$cache/lint-venv
  make_venv "$tools" "$root/scripts/lint-requirements.txt"
  check "ruff check" "$tools/bin/ruff" check --quiet "${python[@]}"
  check "ruff format" "$tools/bin/ruff" format --quiet --diff "${python[@]}"
  mapfile -t typed < <(printf '%s\n' "${python[@]}" | grep -v '^tests/e2e/\|^clients/')
  ((${#typed[@]} == 0)) || check mypy "$tools/bin/mypy" "${typed[@]}"
  if [[ " ${python[*]}" == *" clients/"* ]]; then
    check "the Python client's stubs" "$tools/bin/python" clients/python/hatch_build.py
    check "mypy --strict" "$tools/bin/mypy" --config-file clients/python/pyproject.toml \
      --cache-dir .mypy_cache/client clients/python/{hatch_build.py,src} clients/examples/*.py
  fi
fi
if ((${#go[@]} > 0)); then
  provide_program go
  check gofmt diff /dev/null <("$(go env GOROOT)/bin/gofmt" -d "${go[@]}" 2>&1)
  check "go vet" env CGO_ENABLED=0 go vet "${go[@]}"
fi
if ((${#console[@]} + ${#report[@]} > 0)); then
  provide_tool buf
  make_node_modules .tools/console "$root/scripts/console/package.json"
  tools=.tools/console/node_modules/.bin
  buf generate --template scripts/console/buf.gen.yaml
  check tsc "$tools/tsc" --project scripts/console
  check "tsc on the report" "$tools/tsc" --allowJs --checkJs --noEmit --strict \
    --noUncheckedIndexedAccess --target es2023 --module preserve --lib es2023,dom,dom.iterable \
    scripts/console/v1.d.ts services/recorder/export/page/*.js
  check biome "$tools/biome" check --error-on-warnings
fi
if ((${#page[@]} > 0)); then
  make_node_modules .tools/console "$root/scripts/console/package.json"
  tools=.tools/console/node_modules/.bin
  # All of them, since they share one scope.
  page=(services/executor/browser/page/scripts/*.js)
  check "tsc on the page's scripts" "$tools/tsc" --allowJs --checkJs --noEmit --strict \
    --noUncheckedIndexedAccess --target es2023 --lib es2023,dom,dom.iterable "${page[@]}"
  check "biome on the page's scripts" "$tools/biome" check --error-on-warnings "${page[@]}"
fi
if ((${#node[@]} > 0)); then
  make_node_modules .tools/console "$root/scripts/console/package.json"
  tools=.tools/console/node_modules
  check "tsc on the examples" "$tools/.bin/tsc" --allowJs --checkJs --noEmit --strict --skipLibCheck \
    --module nodenext --typeRoots "$tools/@types" --types node "${node[@]}"
fi
if ((${#cpp[@]} > 0)); then
  check clang-format clang-format-19 --dry-run --Werror "${cpp[@]}"
  install_packages build test
  configure ON
  # For the generated headers.
  compile stubs
  check clang-tidy python3 scripts/tidy.py --build "$build" --cache "$cache/clang-tidy" \
    --jobs "$(job_count)" "${cpp[@]}"
fi

((${#failed[@]} == 0)) || fail "Failed: ${failed[*]}"
say "No findings"
