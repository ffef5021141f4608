#!/usr/bin/env bash
# Prints manifests.yaml: the chart with its defaults, but with no Secret and no test.
set -euo pipefail

echo "# Rendered from the chart: deploy/render-manifests.sh >deploy/manifests.yaml"
# Releases of Helm differ in their blank lines.
helm template steadyhand "$(dirname "${BASH_SOURCE[0]}")/../helm/steadyhand" --namespace steadyhand \
  --kube-version 1.34.0 \
  --set image.registry=registry.example.com,generateSecrets=false,test.enabled=false |
  sed -E '/^ *$/d; /^# Source: /d'
