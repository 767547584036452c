apiVersion: v2
name: assay
description: Self-hosted vulnerability and supply-chain risk service
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.27.0-0'
