apiVersion: v2
name: steadyhand
description: Lets a model operate desktops for other services, and keeps a full record.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
