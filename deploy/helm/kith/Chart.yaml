apiVersion: v2
name: kith
description: Finds households, partners and patterns in a changing social graph
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.25.0-0"
