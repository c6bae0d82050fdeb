apiVersion: v2
name: playforms
description: Self-service web forms that launch Ansible and AWX jobs
type: application
version: 0.1.0
appVersion: "0.1.0"
