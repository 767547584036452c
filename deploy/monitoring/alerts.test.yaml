# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]

tests:
  - name: one alert for each stale feed, however many replicas report it
    interval: 1m
    input_series:
      - { series: 'assay_feed_stale{feed="nvd",pod="a"}', values: 0x9 1x20 }
      - { series: 'assay_feed_stale{feed="nvd",pod="b"}', values: 0x9 1x20 }
      - { series: 'assay_feed_stale{feed="kev",pod="a"}', values: 0x30 }
    alert_rule_test:
      - { alertname: AssayFeedStale, eval_time: 12m, exp_alerts: [] }
      - alertname: AssayFeedStale
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, feed: nvd }
            exp_annotations:
              summary: The nvd feed is stale, so answers may miss new risks.
              runbook: docs/runbook.md#assayfeedstale

  - name: a daily feed may be a day old, an advisory feed may not
    interval: 1m
    input_series:
      - { series: 'assay_feed_sync_age_seconds{feed="osv-npm"}', values: 21000+60x30 }
      - { series: 'assay_feed_sync_age_seconds{feed="epss"}', values: 80000+60x30 }
    alert_rule_test:
      - { alertname: AssayFeedNotSyncing, eval_time: 9m, exp_alerts: [] }
      - alertname: AssayFeedNotSyncing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, feed: osv-npm }
            exp_annotations:
              summary: The osv-npm feed has not been read for six hours.
              runbook: docs/runbook.md#assayfeednotsyncing

  - name: a feed that recovers within the hour stays quiet
    interval: 1m
    input_series:
      - { series: 'assay_feed_failing{feed="nvd"}', values: 1x70 }
      - { series: 'assay_feed_failing{feed="kev"}', values: 1x20 0x50 }
    alert_rule_test:
      - { alertname: AssayFeedFailing, eval_time: 30m, exp_alerts: [] }
      - alertname: AssayFeedFailing
        eval_time: 65m
        exp_alerts:
          - exp_labels: { severity: warning, feed: nvd }
            exp_annotations:
              summary: Reading the nvd feed has failed for an hour.
              runbook: docs/runbook.md#assayfeedfailing

  - name: the starter set does not count as a feed
    interval: 1m
    input_series:
      - { series: 'assay_feed_sync_age_seconds{feed="starter"}', values: 0+60x150 }
      - { series: 'assay_feed_sync_age_seconds{feed="nvd"}', values: _x130 0+60x20 }
    alert_rule_test:
      - { alertname: AssayNoAdvisoryFeed, eval_time: 135m, exp_alerts: [] }
      - alertname: AssayNoAdvisoryFeed
        eval_time: 125m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No advisory feed has been read, so Assay has the starter set or nothing.
              runbook: docs/runbook.md#assaynoadvisoryfeed

  - name: a service that vanishes is named
    interval: 1m
    input_series:
      - { series: 'assay_ready{service="gateway"}', values: 1x15 }
      - { series: 'assay_ready{service="risk-query"}', values: 1x15 }
      - { series: 'assay_ready{service="metering"}', values: 1x15 }
      - { series: 'assay_ready{service="sbom"}', values: 1x15 }
      - { series: 'assay_ready{service="webhook-dispatcher"}', values: 1x15 }
      - { series: 'assay_ready{service="projects"}', values: 1x8 stale }
      - { series: 'assay_ready{service="ingest"}', values: 1x4 stale }
    alert_rule_test:
      - { alertname: AssayServiceMissing, eval_time: 6m, exp_alerts: [] }
      - alertname: AssayServiceMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, service: ingest }
            exp_annotations:
              summary: No replica of ingest reports metrics.
              runbook: docs/runbook.md#assayservicemissing
      - alertname: AssayServiceMissing
        eval_time: 14m
        exp_alerts:
          - exp_labels: { severity: critical, service: ingest }
            exp_annotations:
              summary: No replica of ingest reports metrics.
              runbook: docs/runbook.md#assayservicemissing
          - exp_labels: { severity: critical, service: projects }
            exp_annotations:
              summary: No replica of projects reports metrics.
              runbook: docs/runbook.md#assayservicemissing

  - name: one ready replica is enough
    interval: 1m
    input_series:
      - { series: 'assay_ready{service="metering",pod="a"}', values: 0x15 }
      - { series: 'assay_ready{service="metering",pod="b"}', values: 1x5 0x10 }
    alert_rule_test:
      - { alertname: AssayServiceNotReady, eval_time: 5m, exp_alerts: [] }
      - alertname: AssayServiceNotReady
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, service: metering }
            exp_annotations:
              summary: No replica of metering is ready.
              runbook: docs/runbook.md#assayservicenotready

  - name: one stalled replica is enough, and a short stall is not
    interval: 1m
    input_series:
      - {
          series: 'assay_loop_stalled{service="webhook-dispatcher",loop="sending webhooks",pod="a"}',
          values: 0 1 0 0 1x10,
        }
      - { series: 'assay_loop_stalled{service="webhook-dispatcher",loop="sending webhooks",pod="b"}', values: 0x15 }
    alert_rule_test:
      - { alertname: AssayLoopStalled, eval_time: 5m, exp_alerts: [] }
      - alertname: AssayLoopStalled
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, service: webhook-dispatcher, loop: sending webhooks }
            exp_annotations:
              summary: A replica of webhook-dispatcher makes no progress in sending webhooks.
              runbook: docs/runbook.md#assayloopstalled

  - name: other programs' restarts are ignored
    interval: 1m
    input_series:
      - { series: 'process_start_time_seconds{service="sbom"}', values: 1x4 2x4 3x4 4x4 }
      - { series: 'assay_ready{service="sbom"}', values: 1x20 }
      - { series: 'process_start_time_seconds{service="other"}', values: 1+1x20 }
    alert_rule_test:
      - { alertname: AssayServiceRestarting, eval_time: 12m, exp_alerts: [] }
      - alertname: AssayServiceRestarting
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: warning, service: sbom }
            exp_annotations:
              summary: A replica of sbom has restarted three times in half an hour.
              runbook: docs/runbook.md#assayservicerestarting

  - name: refusals are not failures
    interval: 1m
    input_series:
      - { series: 'assay_http_request_seconds_count{status="200"}', values: 0+600x30 }
      - { series: 'assay_http_request_seconds_count{status="429"}', values: 0+600x30 }
      - { series: 'assay_http_request_seconds_count{status="503"}', values: 0x14 60+60x15 }
    alert_rule_test:
      - { alertname: AssayErrorRateHigh, eval_time: 14m, exp_alerts: [] }
      - alertname: AssayErrorRateHigh
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: More than 1% of requests fail with a 5xx status.
              runbook: docs/runbook.md#assayerrorratehigh

  - name: slow checks count, slow SBOMs do not
    interval: 1m
    input_series:
      - { series: 'assay_http_request_seconds_bucket{route="/v1/check",le="0.1"}', values: 0+100x15 1590+90x20 }
      - { series: 'assay_http_request_seconds_bucket{route="/v1/check",le="1"}', values: 0+100x36 }
      - { series: 'assay_http_request_seconds_bucket{route="/v1/check",le="+Inf"}', values: 0+100x36 }
      - { series: 'assay_http_request_seconds_bucket{route="/v1/sbom",le="1"}', values: 0x36 }
      - { series: 'assay_http_request_seconds_bucket{route="/v1/sbom",le="+Inf"}', values: 0+100x36 }
    alert_rule_test:
      - { alertname: AssayChecksSlow, eval_time: 15m, exp_alerts: [] }
      - alertname: AssayChecksSlow
        eval_time: 33m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The 99th percentile of /v1/check is above 250 ms.
              runbook: docs/runbook.md#assaychecksslow

  - name: one burst stays quiet
    interval: 1m
    input_series:
      - { series: 'assay_http_shed_total', values: 0 50x14 60+10x15 }
    alert_rule_test:
      - { alertname: AssayLoadShedding, eval_time: 8m, exp_alerts: [] }
      - alertname: AssayLoadShedding
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The gateway is full and turns requests away.
              runbook: docs/runbook.md#assayloadshedding

  - name: the very first failure counts, and stops counting after a while
    interval: 1m
    input_series:
      - { series: 'assay_checks_total{outcome="failed"}', values: _x10 1x30 }
      - { series: 'assay_checks_total{outcome="answered"}', values: 0+100x20 }
    alert_rule_test:
      - { alertname: AssayChecksFailing, eval_time: 30m, exp_alerts: [] }
      - alertname: AssayChecksFailing
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Some checks fail inside risk-query.
              runbook: docs/runbook.md#assaychecksfailing

  - name: one replica that is behind is enough
    interval: 1m
    input_series:
      - { series: 'assay_compromise_lag_seconds{instance="a"}', values: 0.2x5 }
      - { series: 'assay_compromise_lag_seconds{instance="b"}', values: 0.2 4 9 0.2x2 }
    alert_rule_test:
      - { alertname: AssayReplicaBehind, eval_time: 1m, exp_alerts: [] }
      - alertname: AssayReplicaBehind
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: A replica of risk-query is behind on compromise events, and answers unknown in the place of allow.
              runbook: docs/runbook.md#assayreplicabehind

  - name: a single stuck event is enough
    interval: 1m
    input_series:
      - { series: 'assay_consumer_lag_messages{stream="COMPROMISE",service="risk-query"}', values: 0 9 0x10 }
      - { series: 'assay_consumer_lag_messages{stream="COMPROMISE",service="webhook-dispatcher"}', values: 0 1x11 }
    alert_rule_test:
      - { alertname: AssayCompromisesDelayed, eval_time: 2m, exp_alerts: [] }
      - alertname: AssayCompromisesDelayed
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, service: webhook-dispatcher, stream: COMPROMISE }
            exp_annotations:
              summary: Events in COMPROMISE have waited five minutes for webhook-dispatcher.
              runbook: docs/runbook.md#assaycompromisesdelayed

  - name: a stuck project event counts too, and its stream is named
    interval: 1m
    input_series:
      - { series: 'assay_consumer_lag_messages{stream="INCIDENTS",service="webhook-dispatcher"}', values: 0x12 }
      - { series: 'assay_consumer_lag_messages{stream="PROJECTS",service="webhook-dispatcher"}', values: 0 1x11 }
      - { series: 'assay_consumer_lag_messages{stream="RISK",service="projects"}', values: 0 1x11 }
    alert_rule_test:
      - { alertname: AssayCompromisesDelayed, eval_time: 4m, exp_alerts: [] }
      - alertname: AssayCompromisesDelayed
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, service: webhook-dispatcher, stream: PROJECTS }
            exp_annotations:
              summary: Events in PROJECTS have waited five minutes for webhook-dispatcher.
              runbook: docs/runbook.md#assaycompromisesdelayed

  - name: each stream has its own limit
    interval: 1m
    input_series:
      - { series: 'assay_consumer_lag_messages{stream="CALLS"}', values: 200x20 }
      - { series: 'assay_consumer_lag_messages{stream="ADVISORIES"}', values: 200x20 }
    alert_rule_test:
      - { alertname: AssayConsumerLagging, eval_time: 10m, exp_alerts: [] }
      - alertname: AssayConsumerLagging
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: warning, stream: ADVISORIES }
            exp_annotations:
              summary: The consumer of ADVISORIES is falling behind.
              runbook: docs/runbook.md#assayconsumerlagging

  - name: an ageing outbox
    interval: 1m
    input_series:
      - { series: 'assay_outbox_lag_seconds{service="metering"}', values: 0x4 60+60x10 }
    alert_rule_test:
      - { alertname: AssayOutboxStuck, eval_time: 7m, exp_alerts: [] }
      - alertname: AssayOutboxStuck
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: warning, service: metering }
            exp_annotations:
              summary: Events of metering are not reaching NATS.
              runbook: docs/runbook.md#assayoutboxstuck

  - name: a replica that cannot count hides nothing
    interval: 1m
    input_series:
      - { series: 'assay_dead_letters{pod="a"}', values: 1x9 0x5 }
      - { series: 'assay_dead_letters{pod="b"}', values: NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN }
    alert_rule_test:
      - { alertname: AssayDeadLetters, eval_time: 12m, exp_alerts: [] }
      - alertname: AssayDeadLetters
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Events could not be applied and wait as dead letters.
              runbook: docs/runbook.md#assaydeadletters

  - name: a short wait is normal
    interval: 1m
    input_series:
      - { series: 'assay_webhook_overdue_seconds', values: 5x9 60+60x10 }
    alert_rule_test:
      - { alertname: AssayWebhooksOverdue, eval_time: 9m, exp_alerts: [] }
      - alertname: AssayWebhooksOverdue
        eval_time: 19m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Webhooks are due and are not being sent.
              runbook: docs/runbook.md#assaywebhooksoverdue

  - name: one subscriber's failures stay quiet while others succeed
    interval: 1m
    input_series:
      - { series: 'assay_webhook_attempts_total{outcome="failed"}', values: 0+2x130 }
      - { series: 'assay_webhook_attempts_total{outcome="delivered"}', values: 0+1x40 40x90 }
    alert_rule_test:
      - { alertname: AssayWebhooksFailing, eval_time: 60m, exp_alerts: [] }
      - alertname: AssayWebhooksFailing
        eval_time: 125m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Every webhook attempt of the last hour has failed.
              runbook: docs/runbook.md#assaywebhooksfailing

  - name: one replica of projects that stays behind is enough, and a short lag is not
    interval: 1m
    input_series:
      - { series: 'assay_projects{pod="a"}', values: 40x20 }
      - { series: 'assay_projects{pod="b"}', values: 40x20 }
      - { series: 'assay_projects_lag_seconds{pod="a"}', values: 1x20 }
      - { series: 'assay_projects_lag_seconds{pod="b"}', values: 1 61 121 1x6 61+60x10 }
    alert_rule_test:
      - { alertname: AssayProjectsBehind, eval_time: 2m, exp_alerts: [] }
      - { alertname: AssayProjectsBehind, eval_time: 13m, exp_alerts: [] }
      - alertname: AssayProjectsBehind
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Changes in risk data are not reaching projects, which show unknown in the place of allow.
              runbook: docs/runbook.md#assayprojectsbehind

  - name: the first import stays quiet while there is no project
    interval: 1m
    input_series:
      - { series: 'assay_projects', values: 0x30 }
      - { series: 'assay_projects_lag_seconds', values: 0+60x30 }
    alert_rule_test:
      - { alertname: AssayProjectsBehind, eval_time: 25m, exp_alerts: [] }

  - name: reconciliation may be minutes overdue, but not hours
    interval: 1m
    input_series:
      - { series: 'assay_projects_overdue_seconds', values: 0+60x29 0+60x90 }
    alert_rule_test:
      - { alertname: AssayProjectsOverdue, eval_time: 29m, exp_alerts: [] }
      - { alertname: AssayProjectsOverdue, eval_time: 100m, exp_alerts: [] }
      - alertname: AssayProjectsOverdue
        eval_time: 110m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The reconciliation of projects is more than an hour overdue.
              runbook: docs/runbook.md#assayprojectsoverdue
