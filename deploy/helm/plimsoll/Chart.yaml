apiVersion: v2
name: plimsoll
description: Advice on requests, autoscalers and nodes, from a cluster's usage history
type: application
version: 0.1.0
appVersion: 0.1.0
# The first version in which backoffLimitPerIndex is on by default.
kubeVersion: ">=1.29.0-0"
