// `assay check`: one version, by the API's own verdict.
import { stripVTControlCharacters } from 'node:util';
import { MAX_NAME_LENGTH, type CheckResult, type EcosystemId } from '@assay/api';
import { API_POLICY } from '@assay/policy';
import { buildReport, FINDINGS_EXIT, listingOf, words, type Level } from '@assay/scan';
import { table, wantsJson } from '@assay/terminal';
import type { Command } from 'commander';
import { describeAnswer } from './answer.ts';
import { connect } from './server.ts';

const MAX_SHOWN_VERSION = 40;

/** A program's whole output may be given as its version. Its lines are joined, and only their start is sent. */
const asOneLine = (text: string) =>
  /\S\s+\S/.test(text) ? text.trim().replace(/\s+/g, ' ').slice(0, MAX_NAME_LENGTH) : text.trim();

export const isPurl = (text: string) => /^\s*pkg:/i.test(text);

const moveTo = ({ safe_version, fixed_version }: CheckResult) => safe_version ?? fixed_version;

export async function checkCommand(
  name: string,
  given: string | undefined,
  options: { ecosystem?: EcosystemId; failOn: Level },
  command: Command,
): Promise<void> {
  const version = given === undefined ? undefined : asOneLine(stripVTControlCharacters(given));
  if (version === undefined && !isPurl(name))
    throw new Error('Give a version after the name, or a package URL such as pkg:npm/lodash@4.17.21');
  const subject = isPurl(name) ? { purl: name.trim() } : { product: name };
  const result = await connect().call('check', {
    query: { ...subject, version, include: 'cves', ecosystem: options.ecosystem },
  });
  const shown =
    'purl' in subject ? { name: result.product, version: result.version } : { name, version: version ?? '' };
  const listing = listingOf([{ ...shown, version: words.shorten(shown.version, MAX_SHOWN_VERSION), result }]);
  const { summary, results } = buildReport(listing, { policy: API_POLICY }, options.failOn, new Date()).report;

  // The answer itself says when its data is stale.
  const counts = words.describeSummary({ ...summary, stale: undefined });
  if (wantsJson(command)) {
    console.log(JSON.stringify(result, null, 2));
    console.error(counts);
  } else {
    const verdict = table(
      ['VERDICT', 'RISK', 'NAME', 'VERSION', 'MOVE TO', 'WHY'],
      results.map((row) => [
        row.verdict,
        result.risk_state,
        row.name,
        row.version,
        moveTo(result),
        words.explain(row, row.findings),
      ]),
    );
    console.log([...describeAnswer(result), verdict, counts].join('\n\n'));
  }
  if (summary.failed) process.exitCode = FINDINGS_EXIT;
}
