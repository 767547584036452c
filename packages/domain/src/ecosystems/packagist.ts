import { composerVersions } from '../versions/composer.ts';
import type { Ecosystem } from './ecosystem.ts';

export const packagist: Ecosystem = {
  scheme: composerVersions,
  versionHint: 'an exact release such as 1.2.3, and not a branch',
  osvName: 'Packagist',
  otherNames: ['composer', 'php'],
  cpeTarget: 'php',
  purl: { type: 'composer', packageName: ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name) },
  canonicalName: (name) => name.toLowerCase(),
  answersBareNames: false,
  nameForm: { pattern: /^[\w.-]+\/[\w.-]+$/, example: 'symfony/http-kernel' },
  example: {
    name: 'acme/widget',
    spellings: ['Acme/Widget'],
    purl: 'pkg:composer/acme/widget',
    versions: ['v1.9.0', '1.10.0-RC1', '1.10.0-p1'],
  },
};
