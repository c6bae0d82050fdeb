- name: takes the next free name
  form: New server
  answers: {datacenter: bru}
  extravars:
    server:
      cluster: bru-general
      name: bru-web03
      disks: [{mount: /, gb: 40}]
    production: false

- name: offers only what the data centre has
  form: New server
  sources:
    cluster: [{name: only-this}]
  answers: {cluster: bru-general, name: Not A Name}
  errors: {cluster: choice, name: regex}
