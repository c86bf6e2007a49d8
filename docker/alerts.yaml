# Prometheus rules for servers that are scraped as the job "collide". See docs/operations.md.
groups:
  - name: collide
    rules:
      - alert: CollideDown
        expr: up{job="collide"} == 0
        for: 1m
      - alert: CollideRestarted
        expr: resets(process_cpu_seconds_total{job="collide"}[10m]) > 0
      - alert: CollideQueueing
        expr: |
          rate(collide_queue_wait_seconds_bucket{le="0.004"}[5m])
            / ignoring (le) rate(collide_queue_wait_seconds_count[5m]) < 0.99
        for: 5m
      - alert: CollideMemoryHigh
        expr: collide_memory_bytes / collide_memory_limit_bytes > 0.7
        for: 5m
      # A series of failures appears with its first one, which `increase` alone would miss.
      - alert: CollideLimitReached
        expr: |
          increase(collide_commands_total{code=~"limit|timeout"}[10m]) > 0
            or (collide_commands_total{code=~"limit|timeout"} unless collide_commands_total offset 10m)
            or increase(collide_refusals_total{code=~"limit|timeout"}[10m]) > 0
      - alert: CollideShedding
        expr: |
          increase(collide_connections_dismissed_total{reason=~"full|no_memory|half_sent|unread"}[10m]) > 0
      - alert: CollideRecordingGap
        expr: increase(collide_record_gaps_total[10m]) > 0
      - alert: CollideHistoryTrimmed
        expr: increase(collide_frames_trimmed_total[10m]) > 0
      - alert: CollideHistoryTooShort
        expr: |
          sum without (code) (rate(collide_commands_total{command="check_shot", code="out_of_history"}[5m]))
            / sum without (code) (rate(collide_commands_total{command="check_shot"}[5m])) > 0.01
        for: 10m
