import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot, SERVICES } from '@assay/stack';
import { cpe, eventually, nvdCve, nvdFile, testStack, writeFeeds } from '@assay/testing';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';

const read = (path) => readFileSync(join(projectRoot(), path), 'utf8');
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, captured]) => captured);

const alerts = parse(read('deploy/monitoring/alerts.yaml')).groups.flatMap(({ rules }) => rules);
const { panels } = JSON.parse(read('deploy/monitoring/dashboard.json'));
const queries = [
  ...alerts.map(({ alert, expr }) => [alert, expr]),
  ...panels.flatMap(({ title, targets }) => targets.map(({ expr }) => [title, expr])),
];

// These have no series until a webhook is attempted or a project is evaluated.
const QUIET = { assay_webhook_attempts_total: ['outcome'], assay_project_evaluations_total: ['cause'] };
// Only these labels take all their values in a healthy stack.
const CLOSED_LABELS = ['service', 'stream', 'route'];

function metricsIn(expr) {
  const bare = expr.replace(/\{[^}]*\}|\[[^\]]*\]|\bby \([^)]*\)/g, '');
  return captures(bare, /\b([a-z_]+)\b(?!\s*\()/g).filter((word) => !['and', 'offset', 'or', 'unless'].includes(word));
}

let exposed;
const declared = () => [...new Set(captures(exposed, /^# TYPE (\w+)/gm))];
const seriesOf = (metric) => captures(exposed, new RegExp(`^${metric}\\{(.*)\\} `, 'gm')).join();
const labelsOf = (metric) => [
  ...captures(seriesOf(metric), /(\w+)="/g),
  ...((declared().includes(metric) && QUIET[metric]) || []),
];

beforeAll(async () => {
  const feeds = await writeFeeds({ 'nvd/2024.json': nvdFile([nvdCve('CVE-2024-0001', [cpe('apache:log4j')])]) });
  const stack = await testStack({ feeds });
  try {
    await stack.api.check('log4j', '2.14.1');
    await eventually(async () => {
      exposed = (await Promise.all(SERVICES.map(stack.metrics))).join('\n');
      expect(seriesOf('assay_calls_settled_total')).toContain('billed');
    }, 10_000);
  } finally {
    await stack.stop();
  }
});

test.each(queries)('"%s" reads only metrics and labels that the services expose', (_name, expr) => {
  const grouping = captures(expr, /\bby \(([^)]*)\)/g).flatMap((labels) => labels.split(', '));
  const metrics = metricsIn(expr);
  expect(metrics).not.toEqual([]);
  for (const metric of metrics) {
    expect(labelsOf(metric), metric).not.toEqual([]);
    expect(labelsOf(metric), metric).toEqual(expect.arrayContaining(grouping));
  }
  for (const [, metric, matchers] of expr.matchAll(/(\w+)\{([^}]*)\}/g)) {
    for (const [matcher, label] of matchers.matchAll(/(\w+)[=!~]+"[^"]*"/g)) {
      expect(labelsOf(metric), metric).toContain(label);
      if (CLOSED_LABELS.includes(label)) expect(seriesOf(metric), metric).toContain(matcher);
    }
  }
});

test('the feed alerts match an advisory feed by its real name, and see that its data is old', () => {
  const patterns = alerts.flatMap(({ expr }) => captures(expr, /feed=~"(.+?)"/g));
  expect(patterns).not.toEqual([]);
  for (const pattern of patterns)
    expect(seriesOf('assay_feed_sync_age_seconds')).toMatch(RegExp(`feed="(${pattern})"`));
  expect(exposed).toMatch(/^assay_feed_stale\{feed="nvd".*\} 1$/m);
});

test('an alert notices the absence of each service', () => {
  const { expr } = alerts.find(({ alert }) => alert === 'AssayServiceMissing');
  expect(captures(expr, /service="(.+?)"/g).sort()).toEqual([...SERVICES].sort());
});

test('each alert links to its own runbook entry and has a unit test', () => {
  const names = alerts.map(({ alert }) => alert);
  expect(captures(read('docs/runbook.md'), /^## (Assay\w+)$/gm)).toEqual(names);
  expect(alerts.map(({ annotations }) => annotations.runbook)).toEqual(
    names.map((name) => `docs/runbook.md#${name.toLowerCase()}`),
  );
  expect([...new Set(captures(read('deploy/monitoring/alerts.test.yaml'), /alertname: (\w+)/g))]).toEqual(names);
});

test("the table in docs/monitoring.md lists exactly Assay's own metrics", () => {
  const own = declared().filter((name) => name.startsWith('assay_'));
  expect(captures(read('docs/monitoring.md'), /^\| `(assay_\w+)`/gm).sort()).toEqual(own.sort());
});
