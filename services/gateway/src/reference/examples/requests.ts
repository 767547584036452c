import { EXPOSED_EVENT, WEBHOOK_EVENT, type EndpointId, type RequestOf } from '@assay/api';

/** A request. `$NAME` in any of its values is a variable of the reader's shell. */
export interface Example {
  params?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
  /** A line of shell to run first. */
  before?: string;
  /** Keeps the answer in a file, and its `id` in a variable for later examples. */
  keeps?: { file: string; variable: string };
  note?: string;
}

const SBOM = {
  bomFormat: 'CycloneDX',
  specVersion: '1.6',
  components: [{ type: 'library', name: 'minimist', version: '1.2.5', purl: 'pkg:npm/minimist@1.2.5' }],
};
const PROJECT = { name: 'example-shop' };
const WEBHOOK = { id: '$WEBHOOK_ID' };

/** Reserved for examples, so a reader who pastes it sends nothing to anyone. */
export const EXAMPLE_RECEIVER = 'https://hooks.example/assay';

export const FIRST_CHECK: Example = { query: { product: 'log4j', version: '2.14.1' } };
export const MISTAKEN_CHECK: Example = { query: { product: 'log4j' } };

/** In the order of the page, in which each finds what it needs. They use only what the sample data knows. */
export const EXAMPLES: { [Id in EndpointId]: Example & Partial<RequestOf<Id, 'input'>> } = {
  check: { query: { product: 'minimist', version: '1.2.5', ecosystem: 'npm', include: 'cves' } },
  checkBatch: {
    body: { items: [{ purl: 'pkg:npm/chalk@5.6.1' }, { product: 'our-own-tool', version: '1.0.0' }] },
    note: 'The first is malware, which blocks whatever its `risk_state`. The second is not covered.',
  },
  checkSbom: { body: SBOM, note: 'For a file, give `--data-binary @bom.json` in the place of `-d`.' },

  getCve: { params: { cve_id: 'CVE-2021-44228' } },
  getAdvisory: { params: { advisory_id: 'CVE-2021-44906' } },
  listIncidents: { query: { ecosystem: 'npm', package: 'chalk' } },
  listProducts: {},
  getCoverage: {},

  putProject: { params: PROJECT, query: { commit: '4f2a9c1' }, body: SBOM },
  putProjectScan: {
    params: { name: 'example-api' },
    body: {
      components: [{ purl: 'pkg:pypi/django@2.2.8', name: 'django', version: '2.2.8' }],
      files: [{ path: 'requirements.txt', format: 'requirements.txt' }],
    },
  },
  listProjects: {},
  getProject: { params: PROJECT },
  getProjectHistory: { params: PROJECT },
  exportProject: { params: PROJECT },
  getExposure: { query: { purl: 'pkg:npm/minimist' } },
  deleteProject: { params: PROJECT },

  getUsage: {},

  createWebhook: {
    before: 'ASSAY_WEBHOOK_SECRET="whsec_$(openssl rand -base64 32)"',
    body: { url: EXAMPLE_RECEIVER, secret: '$ASSAY_WEBHOOK_SECRET', events: [WEBHOOK_EVENT, EXPOSED_EVENT] },
    keeps: { file: 'webhook.json', variable: 'WEBHOOK_ID' },
    note: 'Put in your own URL. Your receiver needs the secret, which `echo $ASSAY_WEBHOOK_SECRET` prints. The last line keeps the `id` for the requests below.',
  },
  listWebhooks: {},
  testWebhook: { params: WEBHOOK, keeps: { file: 'delivery.json', variable: 'DELIVERY_ID' } },
  listDeliveries: { params: WEBHOOK, note: 'This receiver was down. A delivery is `pending` until its last attempt.' },
  retryDelivery: {
    params: { ...WEBHOOK, delivery_id: '$DELIVERY_ID' },
    note: 'The answer is 409 until the delivery has failed, which by default takes four minutes.',
  },
  deleteWebhook: { params: WEBHOOK },
};
