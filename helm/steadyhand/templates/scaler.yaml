{{- $name := include "steadyhand.name" . }}
{{- with $deployments := include "steadyhand.scaledDeployments" . | fromJsonArray }}
# Made here, because a Role cannot limit the right to create a Lease to one name.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  {{- include "steadyhand.metadata" (list $ "scaler" "planner") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "steadyhand.metadata" (list $ "scaler" "planner") | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}-scaler]
    verbs: [get, update]
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: {{ toJson $deployments }}
    verbs: [get, patch]
  # To mark the idle ones, which then go first.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "steadyhand.metadata" (list $ "scaler" "planner") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-scaler}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-planner, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
