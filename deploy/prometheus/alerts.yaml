groups:
  - name: playforms
    rules:
      - alert: PlayformsSeedReloadFailed
        expr: playforms_seed_last_reload_successful == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} refused its config seed"
          description: >-
            The server keeps the configuration that it had, but would not start with this file.
            The Status page and the log give the reason.
