name: New share
description: Create a file share, with a credential from the seed
type: ansible
playbook: new-share.yaml
roles: [operator]
categories: [Storage]
icon: folder-plus
credentials:
  storage: demo-storage
fields:
  - name: share_name
    type: text
    label: Share name
    model: share.name
    required: true
    regex:
      expression: ^[a-z][a-z0-9-]*$
      description: Use lower-case letters, digits and dashes
  - name: size
    type: number
    label: Size in GB
    model: share.gb
    default: 10
    required: true
    minValue: 1
    maxValue: 500
  - name: tier
    type: enum
    label: Tier
    model: share.tier
    values: [bronze, silver, gold]
    default: silver
    required: true
  - name: snapshots
    type: checkbox
    label: Take daily snapshots
    model: share.snapshots
