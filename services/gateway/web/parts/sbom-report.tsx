import type { OutsideReason, SbomResponse, SbomRow, Verdict } from '@assay/api';
import { useState } from 'preact/hooks';
import { count, counted } from '../lib/format.ts';
import { Badge, Empty, SampleNotice, Stat } from './basics.tsx';
import { Dialog } from './dialog.tsx';
import { Result } from './result.tsx';
import { Table } from './table.tsx';
import { summaryOf, VERDICTS } from './verdict.tsx';

const ORDER = Object.keys(VERDICTS) as Verdict[];
const OUTSIDE: Record<OutsideReason, string> = {
  missing_purl: 'it has no package URL',
  invalid_purl: 'its package URL cannot be read',
  missing_version: 'it has no version',
  os_package: 'it is an operating system package',
  unsupported_purl_type: 'its registry is not covered',
  unknown_product: 'the product is not covered',
};

const verdictOf = ({ result }: SbomRow) => result?.verdict ?? 'unknown';
const reasonOf = ({ result, outside_coverage_reason: outside, error }: SbomRow) =>
  result ? summaryOf(result) : `Not checked: ${outside ? OUTSIDE[outside] : error}.`;

export function SbomReport({ report: { summary, results }, fileName }: { report: SbomResponse; fileName: string }) {
  const [opened, setOpened] = useState<SbomRow>();
  const worst = ORDER.find((verdict) => summary.verdict_counts[verdict] > 0) ?? 'unknown';
  const detailsOf = (row: SbomRow) => (
    <button aria-label={`Details of ${row.name} ${row.version}`} onClick={() => setOpened(row)}>
      Details
    </button>
  );

  return (
    <section class={`card accent ${VERDICTS[worst].tone}`} aria-label="Result">
      <div>
        <h2>{fileName}</h2>
        <p class="muted">
          {counted(summary.component_count, 'component')}, billed as {counted(summary.billed_calls, 'call')}
        </p>
      </div>
      {results.some(({ result }) => result?.dataset) && <SampleNotice />}
      <dl class="stats">
        {ORDER.map((verdict) => (
          <Stat label={VERDICTS[verdict].label}>{count(summary.verdict_counts[verdict])}</Stat>
        ))}
      </dl>
      {results.length === 0 ? (
        <Empty>This document lists no components.</Empty>
      ) : (
        <Table
          label="Components, worst first"
          rows={results.toSorted((a, b) => ORDER.indexOf(verdictOf(a)) - ORDER.indexOf(verdictOf(b)))}
          first={50}
          columns={[
            {
              title: 'Component',
              cell: ({ name, version, installed_by: owner }) => (
                <>
                  <strong>{name}</strong> {version}
                  {owner && (
                    <div>
                      <small class="muted">
                        Judged through {owner.name} {owner.version}, which installed it
                      </small>
                    </div>
                  )}
                </>
              ),
            },
            {
              title: 'Verdict',
              cell: (row) => <Badge tone={VERDICTS[verdictOf(row)].tone}>{VERDICTS[verdictOf(row)].label}</Badge>,
            },
            { title: 'Why', cell: reasonOf },
            {
              title: 'Move to',
              cell: ({ result }) => (
                <span class="nowrap">
                  {(result?.verdict !== 'allow' && (result?.fixed_version ?? result?.safe_version)) || '–'}
                </span>
              ),
            },
            { title: 'Details', kind: 'actions', cell: (row) => row.result && detailsOf(row) },
          ]}
        />
      )}
      {opened?.result && (
        <Dialog title="Component" onClose={() => setOpened(undefined)}>
          <Result result={opened.result} />
        </Dialog>
      )}
    </section>
  );
}
