categories:
  - {name: Default, icon: bars}
  - {name: Compute, icon: server}
  - {name: Storage, icon: database}

roles:
  - {name: admin, groups: [local/admins]}
  - {name: operator, groups: [local/operators]}
  - {name: public, groups: []}
