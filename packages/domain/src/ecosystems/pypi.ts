import { pep440 } from '../versions/pep440.ts';
import type { Ecosystem } from './ecosystem.ts';

const LANGUAGE = ['python3', 'python', 'py3', 'py', 'pip'];

export const pypi: Ecosystem = {
  scheme: pep440,
  versionHint: 'an exact PEP 440 version such as 1.2.3',
  osvName: 'PyPI',
  otherNames: ['pip', 'python'],
  cpeTarget: 'python',
  purl: { type: 'pypi', packageName: ({ name }) => name },
  // PEP 503.
  canonicalName: (name) => name.toLowerCase().replace(/[-_.]+/g, '-'),
  nameForm: { pattern: /^[\w.-]+$/, example: 'requests' },
  answersBareNames: true,
  repairsRanges: true,
  // PyPI has no scopes, so more of its honest names lie one edit apart.
  nameRules: { prefixes: LANGUAGE, suffixes: LANGUAGE, editWeight: -0.25, rankWeight: 1.3 },
  example: {
    name: 'acme-widget',
    spellings: ['Acme_Widget', 'acme.widget'],
    purl: 'pkg:pypi/Acme_Widget',
    versions: ['1.9', '1.10rc1', '1.10'],
  },
};
