import type { Purl } from '@assay/api';
import { semver } from '../versions/semver.ts';
import type { Ecosystem } from './ecosystem.ts';

const LANGUAGE = ['nodejs', 'node', 'js', 'npm'];

const packageName = ({ namespace, name }: Purl) => (namespace ? `@${namespace.replace(/^@/, '')}/${name}` : name);

export const npm: Ecosystem = {
  scheme: semver,
  versionHint: 'an exact SemVer version such as 1.2.3',
  osvName: 'npm',
  otherNames: ['npmjs', 'node', 'nodejs', 'javascript'],
  cpeTarget: 'node.js',
  purl: { type: 'npm', packageName, readings: (purl) => [[packageName(purl)], [packageName(purl).toLowerCase()]] },
  // Names are case-sensitive: `JSONStream` and `jsonstream` are two packages.
  canonicalName: (name) => name,
  nameForm: { pattern: /^(@[\w.~-]+\/)?[\w.~'!()*-]+$/, example: '@babel/core' },
  answersBareNames: true,
  repairsRanges: true,
  isPlaceholder: (version) => /^v?0\.0\.\d+-security(\.\d+)?$/.test(version.trim()),
  // npm's top ranks are full of small dependencies that nobody types, so rank says less here.
  nameRules: { prefixes: LANGUAGE, suffixes: LANGUAGE, habitualSuffix: 'js', editWeight: 0, rankWeight: 0.65 },
  example: {
    name: '@acme/widget',
    spellings: [],
    purl: 'pkg:npm/%40acme/widget',
    versions: ['1.9.0', '1.10.0-rc.1', '1.10.0'],
  },
};
