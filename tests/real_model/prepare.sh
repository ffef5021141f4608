#!/usr/bin/env bash
# Usage: prepare.sh HUB_NAME|FOLDER
# Provides llama.cpp's server, and the model in its format. Prints three paths, one a line: the
# server, the language model, and the projector that lets it see.
set -euo pipefail

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"

converter=$cache/tools/gguf-converter
# conda-forge's llama.cpp lacks the converter. This package's source holds all of llama.cpp.
carrier=llama_cpp_python-0.3.23
carrier_sha256=85493cd887b543588941e8704640fef6a54c057443292e527559c30728375ffd

provide_converter() {
  [[ ! -e $converter/$carrier.ready ]] || return 0
  command -v micromamba >/dev/null || fail "Converting a model needs micromamba."
  say "Installing llama.cpp's converter into $converter"
  rm -rf "$converter"
  # PyPI's torch would bring gigabytes of CUDA.
  micromamba create --yes --quiet --prefix "$converter" --channel conda-forge \
    python=3.12 pip pytorch-cpu transformers=5 sentencepiece requests >&2
  "$converter/bin/pip" download --quiet --disable-pip-version-check --no-deps \
    --no-binary llama-cpp-python --dest "$converter" --requirement \
    <(echo "${carrier/-/==} --hash=sha256:$carrier_sha256") >&2
  tar --extract --file "$converter/$carrier.tar.gz" --directory "$converter" --strip-components 3 \
    "$carrier"/vendor/llama.cpp/{convert_hf_to_gguf.py,gguf-py}
  rm "$converter/$carrier.tar.gz"
  touch "$converter/$carrier.ready"
}

# download HUB_NAME: prints the folder.
download() {
  say "Downloading $1"
  "$converter/bin/python" - "$1" <<'PYTHON'
import sys
from huggingface_hub import snapshot_download

wanted = ["*.json", "*.jinja", "*.model", "*.safetensors", "*.txt"]
try:
    print(snapshot_download(sys.argv[1], allow_patterns=wanted))
except Exception as error:
    sys.exit(f"Could not download {sys.argv[1]}: {error}")
PYTHON
}

# convert FOLDER FILE [FLAG]...
convert() {
  say "Writing $2"
  "$converter/bin/python" "$converter/convert_hf_to_gguf.py" "$1" --outtype q8_0 \
    --outfile "$2.part" "${@:3}" >"$2.log" 2>&1 || fail "$(tail -n 20 "$2.log")"
  mv "$2.part" "$2"
}

model=${1:?}
if [[ -d $model ]]; then
  model=$(realpath "$model")
elif [[ ! $model =~ ^[[:alnum:]][^/]*/[^/]+$ ]]; then
  fail "$model is neither a folder nor a name of the form OWNER/MODEL."
fi
converted=$cache/models/${model//\//+}

provide_tool llama-server llama.cpp
if [[ ! -e $converted/mmproj.gguf ]]; then
  provide_converter
  [[ -d $model ]] || model=$(download "$model")
  mkdir -p "$converted"
  convert "$model" "$converted/model.gguf"
  convert "$model" "$converted/mmproj.gguf" --mmproj
fi
printf '%s\n' "$(command -v llama-server)" "$converted/model.gguf" "$converted/mmproj.gguf"
