import { gemVersions } from '../versions/rubygems.ts';
import type { Ecosystem } from './ecosystem.ts';

export const rubygems: Ecosystem = {
  scheme: gemVersions,
  versionHint: 'an exact gem version such as 1.2.3',
  osvName: 'RubyGems',
  otherNames: ['gem', 'gems', 'ruby'],
  cpeTarget: 'ruby',
  purl: { type: 'gem', packageName: ({ name }) => name },
  canonicalName: (name) => name.toLowerCase(),
  nameForm: { pattern: /^[\w.-]+$/, example: 'nokogiri' },
  answersBareNames: false,
  example: {
    name: 'acme_widget',
    spellings: ['Acme_Widget'],
    purl: 'pkg:gem/acme_widget',
    versions: ['1.9', '1.10.0.rc1', '1.10.0'],
  },
};
