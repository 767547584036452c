// What a newcomer reads before the operations. docs/risk.md has the whole of the rules.
import { ENDPOINTS, MAX_BATCH_ITEMS, type RiskState, type Verdict } from '@assay/api';
import { FIRST_CHECK, MISTAKEN_CHECK } from '../examples/requests.ts';
import { listing, paragraph, prose, table, type Section } from './html.ts';
import { exchange } from './operations.ts';

type Meaning = [tone: 'bad' | 'warn' | 'plain' | 'good', means: string, advice: string];

const VERDICTS: Record<Verdict, Meaning> = {
  block: [
    'bad',
    'The version is malware, or its risk is `critical` or `high`.',
    'Do not ship it. Move to `safe_version`, or at least to `fixed_version`. If malware was installed, replace the secrets that it could read.',
  ],
  warn: [
    'warn',
    'Its risk is `elevated` or `low`, or there is a doubt, such as a name that imitates another.',
    'Read `cve_ids`, `typosquat` and `note`. Correct the name, or plan an upgrade.',
  ],
  unknown: [
    'plain',
    'Assay cannot tell: the name or the version is not covered, or the data is incomplete.',
    'Do not take it for safe. `reason` or `note` says why. Give `ecosystem`, or try one of `suggestions`.',
  ],
  allow: ['good', 'It is covered, and nothing is known against it.', 'Use it, and check again as the data changes.'],
};

const RISK_STATES: Record<RiskState, Meaning> = {
  critical: ['bad', "It is exploited in the wild, by CISA's KEV catalogue.", 'Upgrade now.'],
  high: ['bad', 'It can be reached over a network, without privileges.', 'Upgrade before you ship.'],
  elevated: ['warn', 'It can be reached over a network, with privileges.', 'Upgrade soon.'],
  low: ['warn', 'It needs local or nearby access, or is marked as unimportant.', 'Upgrade when convenient.'],
  none: ['good', 'No known vulnerability matches.', 'Go by `verdict`: malware does not raise the risk state.'],
};

const meanings = (field: string, values: Record<string, Meaning>) =>
  table(
    [field, 'What it means', 'What to do'],
    Object.entries(values).map(([value, [tone, ...texts]]) => [
      `<span class="badge ${tone}">${value}</span>`,
      ...texts.map(prose),
    ]),
  );

const STATUSES = [
  ['400, 413, 415, 422', 'The request is wrong or too large. Correct it as `detail` says.'],
  ['401, 410', 'The key is missing, invalid, revoked, expired or retired. Use another.'],
  ['403', "The key lacks the operation's scope, or the account's tier has no webhooks."],
  ['429', 'The quota or the per-minute limit is reached. Wait for `Retry-After` seconds.'],
  ['500, 503', 'Assay could not answer. Try again, and do not take it for `allow`.'],
];

export const GUIDE: Section[] = [
  {
    id: 'key',
    title: 'Get a key',
    content: [
      '<p>Create one on the portal\'s <a href="/portal/keys">Keys</a> page. It is shown only once.</p>',
      paragraph(
        'If you run Assay yourself, `npm start` and `assay up` print a first key and a sign-in link. If not, ask whoever ' +
          'does: `assay account create` makes an account and its key.',
      ),
      paragraph('Send it as `Authorization: Bearer <API_KEY>`. The requests on this page read it from a variable:'),
      listing('key-variable', 'copy', 'Shell', 'export ASSAY_API_KEY=your-key'),
    ],
  },
  {
    id: 'first',
    title: 'Make a first request',
    content: [
      paragraph('Click a request to select it. They all work in the order of this page.'),
      exchange('first', ENDPOINTS.check, FIRST_CHECK),
      paragraph(
        'The answers here are real ones, from the sample data that `npm start` loads. That data marks its answers with ' +
          '`"dataset": "starter"`, and is too small ever to say `allow`. The full feeds find more.',
      ),
    ],
  },
  {
    id: 'verdicts',
    title: 'Read the verdict',
    content: [
      paragraph('A gate needs only `verdict`.'),
      meanings('Verdict', VERDICTS),
      paragraph(
        '`risk_state` is that of the worst matching vulnerability. It goes by how a flaw is reached and not by its ' +
          "CVSS score, so a 5.3 can be `high` and a 7.2 `elevated`. A flaw with no CVSS vector goes by its advisory's label.",
      ),
      meanings('Risk state', RISK_STATES),
    ],
  },
  {
    id: 'errors',
    title: 'Errors and limits',
    content: [
      paragraph("An error's `detail` says what is wrong. No error is billed."),
      exchange('error', ENDPOINTS.check, MISTAKEN_CHECK),
      table(
        ['Status', 'Meaning'],
        STATUSES.map((row) => row.map(prose)),
      ),
      paragraph(
        `Each version checked is one call of the account's monthly quota: alone, in a batch of up to ${MAX_BATCH_ITEMS}, ` +
          'in an SBOM or in a project. Nothing else is billed. `X-RateLimit-Remaining` says how many are left, and a ' +
          'request that would pass the quota is refused whole. The Free tier also has a limit per minute.',
      ),
    ],
  },
];
