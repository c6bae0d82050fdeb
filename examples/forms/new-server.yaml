name: New server
description: Dependent choices, a computed name, a table, steps and an approval
type: multistep
roles: [public]
categories: [Compute]
icon: server
iconColor: primary
help: |
  Servers for **production** need an operator's approval before they join the load balancer.
varsFiles: [datacenters.yaml]
steps:
  - name: Create
    type: ansible
    playbook: new-server.yaml
  - name: Join the load balancer
    type: ansible
    playbook: join-pool.yaml
    ifExtraVar: production
    approval:
      title: Put $(server.name) into production?
      message: <b>$(server.name)</b> runs on $(server.cluster), and is ready for traffic.
      roles: [operator]
fields:
  - name: datacenter
    type: enum
    label: Data centre
    group: Where
    line: place
    expression: $(DATACENTERS)
    columns: [name]
    valueColumn: code
    default: __auto__
    required: true
    noOutput: true
  - name: cluster
    type: enum
    label: Cluster
    group: Where
    line: place
    expression: $(datacenter.clusters)
    pctColumns: [used]
    default: __auto__
    required: true
    model: server.cluster
  - name: role
    type: radio
    label: Role
    group: What
    line: what
    values: [{label: Web, value: web}, {label: Database, value: db}]
    default: web
    noOutput: true
  - name: name
    type: expression
    label: Name
    help: The next free number in $(datacenter.name)
    group: What
    line: what
    runLocal: true
    expression: >-
      fnGetNumberedName($(datacenter.servers), '$(datacenter.code)-$(role)##',
      '$(datacenter.code)-$(role)01')
    editable: true
    required: true
    regex: {expression: "^[a-z][a-z0-9-]*$", description: "Use lower-case letters, digits and dashes"}
    model: server.name
  - name: disks
    type: table
    label: Disks
    group: What
    default: [{mount: /, gb: 40}]
    required: true
    model: server.disks
    tableFields:
      - {name: mount, type: text, label: Mount point, required: true}
      - {name: gb, type: number, label: Size in GB, default: 100, required: true, maxValue: 2000}
  - name: production
    type: checkbox
    switch: true
    label: For production
    group: What
