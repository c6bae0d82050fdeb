image:
  repository: playforms
  # Default: the chart's appVersion.
  tag: ""
  pullSecrets: []

# A Secret with DATABASE_URL (PostgreSQL), ENCRYPTION_SECRET, ADMIN_PASSWORD, and the variables
# that the seed refers to.
existingSecret: playforms
# A Secret to mount at /etc/playforms/secrets, for ${file:…} in the seed. Unlike variables, its
# changes reach running pods.
filesSecret: ""

# The config seed: --set-file seed=seed.yaml. A change restarts no pod.
seed: |
  version: 1

# More settings, for servers and workers alike.
env: {}

server:
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 256Mi}

worker:
  # For forms that name no runner. With 0, the servers run those playbooks themselves.
  replicas: 1
  # For each runner of type rte in the seed.
  replicasPerRunner: 1
  resources:
    requests: {cpu: 250m, memory: 512Mi}

# How long a pod that runs playbooks may take to finish them when it is stopped.
drainSeconds: 3600

backups:
  # A claim that every server can mount. Without one, no nightly backups are made.
  existingClaim: ""

ingress:
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}
