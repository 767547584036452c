import { cpe, kernelCves, malware, nvdCve, nvdFile, osvRecord, writeFeeds } from '@assay/testing';

/** The starter set allows nothing, so these feeds take its place. */
export const chaosFeeds = (kernelFindings: number) =>
  writeFeeds({
    'nvd/2021.json': nvdFile([
      nvdCve('CVE-2021-44228', [cpe('apache:log4j', { fixed: '2.15.0' })]),
      ...kernelCves(kernelFindings),
    ]),
    'osv/npm/all.zip': [
      osvRecord('GHSA-mini', 'npm/minimist', ['introduced 0 fixed 1.2.6']),
      malware('MAL-debug', 'npm/debug', ['4.4.2']),
    ],
  });
