import type { EcosystemId } from '@assay/api';
import { setting } from '@assay/runtime';
import { z } from 'zod';
import { EcosystemList } from './ecosystems.ts';

const address = (fallback: string) =>
  z.union([z.literal('off'), setting.url()], 'must be an http(s) URL or "off"').default(fallback);

/** Where the feeds are, and how they are asked. */
export const FeedSettings = z.object({
  FEEDS_ECOSYSTEMS: EcosystemList.optional(),
  FEEDS_RETRY_MS: setting.count().default(2000),
  NVD_URL: address('https://services.nvd.nist.gov/rest/json/cves/2.0'),
  NVD_API_KEY: setting.text().optional(),
  NVD_PAUSE_MS: setting.amount().optional(),
  OSV_URL: address('https://storage.googleapis.com/osv-vulnerabilities'),
  KEV_URL: address('https://www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json'),
  EPSS_URL: address('https://epss.empiricalsecurity.com/epss_scores-current.csv.gz'),
  POPULAR_PYPI_URL: address('https://hugovk.github.io/top-pypi-packages/top-pypi-packages.min.json'),
  ALL_NAMES_NPM_URL: address('off'),
  ALL_NAMES_PYPI_URL: address('off'),
});
export type FeedSettings = z.infer<typeof FeedSettings>;

/** Where each registry's lists of popular names and of all names are fetched, for those that have such settings. */
export const nameListUrls = (
  settings: FeedSettings,
): Partial<Record<EcosystemId, { popular?: string; all?: string }>> => ({
  npm: { all: settings.ALL_NAMES_NPM_URL },
  pypi: { popular: settings.POPULAR_PYPI_URL, all: settings.ALL_NAMES_PYPI_URL },
});
