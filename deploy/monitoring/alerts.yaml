# Each alert has an entry in docs/runbook.md. The rules expect one installation of Assay per Prometheus.
groups:
  - name: assay-feeds
    rules:
      - alert: AssayFeedStale
        expr: max by (feed) (assay_feed_stale) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The {{ $labels.feed }} feed is stale, so answers may miss new risks.
          runbook: docs/runbook.md#assayfeedstale

      - alert: AssayFeedNotSyncing
        expr: max by (feed) (assay_feed_sync_age_seconds{feed=~"nvd|kev|osv-npm|osv-pypi"}) > 6 * 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.feed }} feed has not been read for six hours.
          runbook: docs/runbook.md#assayfeednotsyncing

      - alert: AssayFeedFailing
        expr: max by (feed) (assay_feed_failing) == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Reading the {{ $labels.feed }} feed has failed for an hour.
          runbook: docs/runbook.md#assayfeedfailing

      - alert: AssayNoAdvisoryFeed
        expr: absent(assay_feed_sync_age_seconds{feed=~"nvd|osv-.+"})
        for: 2h
        labels: { severity: critical }
        annotations:
          summary: No advisory feed has been read, so Assay has the starter set or nothing.
          runbook: docs/runbook.md#assaynoadvisoryfeed

  - name: assay-services
    rules:
      - alert: AssayServiceMissing
        expr: |
          absent(assay_ready{service="gateway"})
          or absent(assay_ready{service="risk-query"})
          or absent(assay_ready{service="metering"})
          or absent(assay_ready{service="sbom"})
          or absent(assay_ready{service="projects"})
          or absent(assay_ready{service="webhook-dispatcher"})
          or absent(assay_ready{service="ingest"})
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.service }} reports metrics.
          runbook: docs/runbook.md#assayservicemissing

      - alert: AssayServiceNotReady
        expr: max by (service) (assay_ready) == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.service }} is ready.
          runbook: docs/runbook.md#assayservicenotready

      - alert: AssayLoopStalled
        expr: max by (service, loop) (assay_loop_stalled) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A replica of {{ $labels.service }} makes no progress in {{ $labels.loop }}.
          runbook: docs/runbook.md#assayloopstalled

      - alert: AssayServiceRestarting
        expr: max by (service) (changes(process_start_time_seconds[30m]) and assay_ready) >= 3
        labels: { severity: warning }
        annotations:
          summary: A replica of {{ $labels.service }} has restarted three times in half an hour.
          runbook: docs/runbook.md#assayservicerestarting

      - alert: AssayErrorRateHigh
        expr: |
          sum(rate(assay_http_request_seconds_count{status=~"5.."}[5m]))
          / sum(rate(assay_http_request_seconds_count[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 1% of requests fail with a 5xx status.
          runbook: docs/runbook.md#assayerrorratehigh

      - alert: AssayChecksSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(assay_http_request_seconds_bucket{route="/v1/check"}[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The 99th percentile of /v1/check is above 250 ms.
          runbook: docs/runbook.md#assaychecksslow

      - alert: AssayLoadShedding
        expr: sum(rate(assay_http_shed_total[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The gateway is full and turns requests away.
          runbook: docs/runbook.md#assayloadshedding

      - alert: AssayChecksFailing
        # The series begins with the first failure, which increase() does not see.
        expr: |
          sum(increase(assay_checks_total{outcome="failed"}[15m])) > 0
          or count(assay_checks_total{outcome="failed"} unless assay_checks_total{outcome="failed"} offset 15m) > 0
        labels: { severity: warning }
        annotations:
          summary: Some checks fail inside risk-query.
          runbook: docs/runbook.md#assaychecksfailing

  - name: assay-events
    rules:
      - alert: AssayReplicaBehind
        expr: max(assay_compromise_lag_seconds) > 5
        labels: { severity: critical }
        annotations:
          summary: A replica of risk-query is behind on compromise events, and answers unknown in the place of allow.
          runbook: docs/runbook.md#assayreplicabehind

      - alert: AssayCompromisesDelayed
        expr: |
          max by (service, stream) (
            assay_consumer_lag_messages{stream="COMPROMISE"}
            or assay_consumer_lag_messages{stream="INCIDENTS"}
            or assay_consumer_lag_messages{stream="PROJECTS"}
          ) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Events in {{ $labels.stream }} have waited five minutes for {{ $labels.service }}.
          runbook: docs/runbook.md#assaycompromisesdelayed

      - alert: AssayConsumerLagging
        expr: |
          max by (stream) (
            assay_consumer_lag_messages{stream="CALLS"} > 5000
            or assay_consumer_lag_messages{stream="ADVISORIES"} > 10
          )
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The consumer of {{ $labels.stream }} is falling behind.
          runbook: docs/runbook.md#assayconsumerlagging

      - alert: AssayOutboxStuck
        expr: max by (service) (assay_outbox_lag_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Events of {{ $labels.service }} are not reaching NATS.
          runbook: docs/runbook.md#assayoutboxstuck

      - alert: AssayDeadLetters
        expr: max(assay_dead_letters) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Events could not be applied and wait as dead letters.
          runbook: docs/runbook.md#assaydeadletters

      - alert: AssayWebhooksOverdue
        expr: max(assay_webhook_overdue_seconds) > 120
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Webhooks are due and are not being sent.
          runbook: docs/runbook.md#assaywebhooksoverdue

      - alert: AssayWebhooksFailing
        expr: |
          sum(increase(assay_webhook_attempts_total{outcome="failed"}[1h])) > 20
          unless sum(increase(assay_webhook_attempts_total{outcome="delivered"}[1h])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Every webhook attempt of the last hour has failed.
          runbook: docs/runbook.md#assaywebhooksfailing

  - name: assay-projects
    rules:
      - alert: AssayProjectsBehind
        # The lag also grows during risk-query's first import, when there is no project to be behind on.
        expr: max(assay_projects_lag_seconds) > 60 and max(assay_projects) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Changes in risk data are not reaching projects, which show unknown in the place of allow.
          runbook: docs/runbook.md#assayprojectsbehind

      - alert: AssayProjectsOverdue
        expr: max(assay_projects_overdue_seconds) > 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The reconciliation of projects is more than an hour overdue.
          runbook: docs/runbook.md#assayprojectsoverdue
