DATACENTERS:
  - name: Brussels
    code: bru
    clusters:
      - {name: bru-general, cores: 512, used: 64}
      - {name: bru-memory, cores: 256, used: 91}
    servers: [bru-web01, bru-web02, bru-db01]
  - name: Lyon
    code: lys
    clusters:
      - {name: lys-general, cores: 768, used: 35}
      - {name: lys-gpu, cores: 128, used: 78}
    servers: [lys-web01]
