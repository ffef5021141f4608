{{- $name := include "steadyhand.name" . }}
{{- $subjects := dict "public" (include "steadyhand.publicNames" . | fromJsonArray) }}
{{- range list "planner" "recorder" "executor" }}
  {{- $_ := set $subjects . (list (print . ".steadyhand.internal")) }}
{{- end }}

{{- if .Values.tls.certManager.enabled }}
{{- $issuer := .Values.tls.certManager.issuerRef }}
{{- if not $issuer }}
{{- $issuer = dict "kind" "Issuer" "name" (print $name "-authority") }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "steadyhand.metadata" (list . "self-signed" "tls") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "steadyhand.metadata" (list . "authority" "tls") | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $name }}
  duration: 87600h
  secretName: {{ $name }}-authority
  # With the same key, a renewed CA still vouches for the older certificates.
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "steadyhand.metadata" (list . "authority" "tls") | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-authority}
{{- end }}
{{- range $subject, $names := $subjects }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "steadyhand.metadata" (list $ (print "tls-" $subject) "tls") | nindent 2 }}
spec:
  secretName: {{ $name }}-tls-{{ $subject }}
  commonName: steadyhand-{{ $subject }}
  dnsNames: {{ toJson $names }}
  usages: [digital signature, server auth{{ if ne $subject "public" }}, client auth{{ end }}]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {{ toJson $issuer }}
{{- end }}

{{- else if .Values.generateSecrets }}
{{- $authority := "" }}
{{- with (lookup "v1" "Secret" .Release.Namespace (print $name "-ca")).data }}
  {{- $authority = buildCustomCert (get . "tls.crt") (get . "tls.key") }}
{{- else }}
  {{- $authority = genCA $name 3650 }}
{{- end }}
---
# No pod mounts this.
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "steadyhand.metadata" (list . "ca" "tls") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  tls.crt: {{ b64enc $authority.Cert }}
  tls.key: {{ b64enc $authority.Key }}
{{- range $subject, $names := $subjects }}
{{- $terms := list $names $authority.Cert $.Values.tls.revision | toJson | sha256sum }}
{{- $kept := lookup "v1" "Secret" $.Release.Namespace (printf "%s-tls-%s" $name $subject) }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "steadyhand.metadata" (list $ (print "tls-" $subject) "tls") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep, checksum/terms: {{ quote $terms }}}
data:
  {{- if eq $terms (dig "metadata" "annotations" "checksum/terms" "" $kept) }}
  {{- toYaml $kept.data | nindent 2 }}
  {{- else }}
  {{- $issued := genSignedCert (print "steadyhand-" $subject) nil $names 3650 $authority }}
  ca.crt: {{ b64enc $authority.Cert }}
  tls.crt: {{ b64enc $issued.Cert }}
  tls.key: {{ b64enc $issued.Key }}
  {{- end }}
{{- end }}
{{- end }}
