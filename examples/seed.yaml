# The whole instance. Edit it while `make run` serves, and watch the Status page.
version: 1

credentials:
  items:
    - name: demo-storage
      credential_type: userpass
      user: svc_forms
      password: ${DEMO_STORAGE_PASSWORD:-not-a-real-secret}
      host: localhost

groups:
  items:
    - name: operators
      description: May create shares
