apiVersion: v1
kind: Namespace
metadata:
  name: steadyhand
  labels:
    pod-security.kubernetes.io/enforce: restricted
