import { nugetVersions } from '../versions/nuget.ts';
import type { Ecosystem } from './ecosystem.ts';

export const nuget: Ecosystem = {
  scheme: nugetVersions,
  versionHint: 'an exact NuGet version such as 1.2.3',
  osvName: 'NuGet',
  otherNames: ['dotnet', '.net'],
  cpeTarget: '.net',
  // The deps.json of a self-contained program puts a prefix before its runtime's package.
  purl: { type: 'nuget', packageName: ({ name }) => name.replace(/^runtimepack\./i, '') },
  canonicalName: (name) => name.toLowerCase(),
  nameForm: { pattern: /^[\p{L}\w.-]+$/u, example: 'Newtonsoft.Json' },
  answersBareNames: false,
  example: {
    name: 'acme.widget',
    spellings: ['Acme.Widget'],
    purl: 'pkg:nuget/Acme.Widget',
    versions: ['1.9.0', '1.10.0-rc.1', '1.10.0.1'],
  },
};
