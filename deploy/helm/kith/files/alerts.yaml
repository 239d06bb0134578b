# Prometheus rules. The chart installs them for its own release, and adds one for the backups.
groups:
  - name: kith
    rules:
      - alert: KithShardMissing
        expr: count by (job) (kith_phase{phase="live"} == 1) < max by (job) (max_over_time(kith_shards{}[5m]))
        for: 15m
        labels: { severity: critical }
        annotations: { summary: "A shard is not live, so its profiles get no verdicts. Its log says why." }
      - alert: KithNotLive
        expr: max by (job) (kith_phase{phase="live"}) == 0 or absent(kith_phase{phase="live"})
        for: 15m
        labels: { severity: critical }
        annotations: { summary: "No replica is live: all are down, recovering, or waiting for history." }
      - alert: KithStale
        expr: kith_staleness_seconds{} > 60
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Verdicts on {{ $labels.instance }} are over a minute behind the events that it has read." }
      - alert: KithFallingBehind
        expr: kith_lag_records{} > 10000 and deriv(kith_lag_records{}[10m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Events arrive faster than {{ $labels.instance }} reads them." }
      - alert: KithRejectsRecords
        expr: rate(kith_rejections_total{}[10m]) > 0.01 * rate(kith_events_total{}[10m])
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Over 1% of the input is bad. The rejected topic says where and why." }
      - alert: KithKeepsRecovering
        expr: increase(kith_recoveries_total{}[30m]) > 5
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} keeps losing the broker." }
      - alert: KithEigenvectorsFail
        expr: increase(kith_eigenvector_failures_total{}[1h]) > 0 and kith_eigenvector_age_seconds{} > 3600 or kith_eigenvector_failures_total{} > 1 unless kith_eigenvector_age_seconds{}
        labels: { severity: info }
        annotations: { summary: "The eigenvectors fail, or do not fit in memory." }
      - alert: KithNearMemoryLimit
        expr: kith_memory_bytes{} / kith_memory_limit_bytes{} > 0.85
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} is near its memory limit. A kill during recovery repeats at every start." }
