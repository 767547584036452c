import { metering, type UsageReport } from '@assay/contracts';
import { show } from '@assay/terminal';
import { csvLine } from '@assay/text';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { accepted, withBus } from './connect.ts';

function day(text: string): string {
  const date = new Date(text);
  if (Number.isNaN(date.getTime()) || date.toISOString().slice(0, 10) !== text)
    throw new InvalidArgumentError('Give a day as YYYY-MM-DD.');
  return date.toISOString();
}

const HEADER =
  'account_id,account_name,tier,period_start,period_end,key_id,key_name,calls,account_calls,included_calls,overage_calls,estimated_overage_usd';

/** A row per key. The last four columns are the account's, repeated on each of its rows. */
function toCsv(reports: UsageReport[]): string {
  const rows = reports.flatMap((report) =>
    report.keys.map((key) => [
      ...[report.account_id, report.name, report.tier, report.billing_period_start, report.billing_period_end],
      ...[key.key_id, key.name, key.calls],
      ...[report.calls, report.included_calls, report.overage_calls, report.estimated_overage_usd],
    ]),
  );
  return [HEADER, ...rows.map(csvLine)].join('\n');
}

export function addUsage(program: Command): void {
  program
    .command('usage')
    .description('report usage')
    .command('export')
    .description("print each account's usage in one billing period, per key")
    .option('--at <day>', 'a day in the period, as YYYY-MM-DD (default: today)', day)
    .option('--account <id>', 'only this account')
    .addOption(new Option('--format <format>', 'the output format').choices(['csv', 'json']).default('csv'))
    .action(async (options: { at?: string; account?: string; format: string }, command: Command) => {
      const request = { at: options.at ?? new Date().toISOString(), account_id: options.account };
      const reports = accepted(await withBus((bus) => bus.request(metering.report, request, 120_000)));
      show(command, reports, options.format === 'csv' ? toCsv : (value) => JSON.stringify(value, null, 2));
    });
}
