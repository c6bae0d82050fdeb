# One server on SQLite, serving the example site. Point the mount at your own.
services:
  playforms:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: playforms
    restart: unless-stopped
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      CONFIG_SEED_PATH: /site/seed.yaml
      CONFIG_PATH: /site/config.yaml
      FORMS_FOLDER_PATH: /site/forms
      VARS_FILES_PATH: /site/vars
      ANSIBLE_PATH: /site/playbooks
      DRAIN_SECONDS: "600"
    # The variables that the seed refers to.
    env_file:
      - path: secrets.env
        required: false
    volumes:
      - data:/data
      # A folder, since a mount of one file misses the changes that git makes.
      - ../examples:/site:ro
    # A playbook does not outlive its container, so it gets time to end.
    stop_grace_period: 615s

volumes:
  data:
