{{- if .Values.generateSecrets }}
{{- $name := include "steadyhand.name" . }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace (print $name "-admin-key") }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "steadyhand.metadata" (list . "admin-key" "recorder") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  key: {{ dig "data" "key" (randAlphaNum 48 | b64enc) $kept }}
{{- $kept = lookup "v1" "Secret" .Release.Namespace (print $name "-planner-keys") }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "steadyhand.metadata" (list . "planner-keys" "planner") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  sealing: {{ dig "data" "sealing" (randAlphaNum 48 | b64enc) $kept }}
  webhook: {{ dig "data" "webhook" (print "whsec_" (randBytes 32) | b64enc) $kept }}
{{- if not .Values.recorder.signingKeySecret }}
{{- $kept = lookup "v1" "Secret" .Release.Namespace (print $name "-signing-key") }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "steadyhand.metadata" (list . "signing-key" "recorder") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  key: {{ dig "data" "key" (genPrivateKey "ed25519" | b64enc) $kept }}
{{- end }}
{{- if not .Values.database.existingSecret }}
{{- $kept = lookup "v1" "Secret" .Release.Namespace (print $name "-database") }}
{{- $password := dig "data" "password" (randAlphaNum 32 | b64enc) $kept | b64dec }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "steadyhand.metadata" (list . "database" "database") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  password: {{ b64enc $password }}
  url: {{ printf "postgresql://steadyhand:%s@%s/steadyhand" $password (include "steadyhand.host" (list . "database")) | b64enc }}
{{- end }}
{{- end }}
