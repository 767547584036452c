import { download } from '../lib/download.ts';
import { useAction } from '../lib/hooks.ts';
import { EXPORTS, type ExportFormat } from '../lib/report.ts';
import { withScanner } from '../lib/scanner.ts';
import { Failure } from './basics.tsx';

export function ReportExports({ account, id }: { account: string; id: string }) {
  const { run, busy, error } = useAction();
  const save = (format: ExportFormat) =>
    run(async () => download(`assay-report.${format}`, await withScanner((it) => it.write(account, id, format))));
  return (
    <>
      <div class="exports" role="group" aria-label="Export">
        <span class="muted">Export the whole report</span>
        {Object.entries(EXPORTS).map(([format, label]) => (
          <button type="button" aria-busy={busy} onClick={() => save(format as ExportFormat)}>
            {label}
          </button>
        ))}
      </div>
      <Failure error={error} />
    </>
  );
}
