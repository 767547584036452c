import { semver } from '../versions/semver.ts';
import type { Ecosystem } from './ecosystem.ts';

export const crates: Ecosystem = {
  scheme: semver,
  versionHint: 'an exact SemVer version such as 1.2.3',
  osvName: 'crates.io',
  otherNames: ['cargo', 'crates', 'crates-io', 'rust'],
  cpeTarget: 'rust',
  purl: { type: 'cargo', packageName: ({ name }) => name },
  // The registry tells neither case nor `-` from `_` apart.
  canonicalName: (name) => name.toLowerCase().replaceAll('_', '-'),
  nameForm: { pattern: /^[\w-]+$/, example: 'serde_json' },
  answersBareNames: false,
  example: {
    name: 'acme-widget',
    spellings: ['Acme_Widget'],
    purl: 'pkg:cargo/acme_widget',
    versions: ['1.9.0', '1.10.0-rc.1', '1.10.0'],
  },
};
