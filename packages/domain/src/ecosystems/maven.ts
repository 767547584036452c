import { mavenVersions } from '../versions/maven.ts';
import type { Ecosystem } from './ecosystem.ts';

export const maven: Ecosystem = {
  scheme: mavenVersions,
  versionHint: 'an exact Maven version such as 1.2.3',
  osvName: 'Maven',
  otherNames: ['java', 'gradle', 'mvn'],
  cpeTarget: 'java',
  purl: {
    type: 'maven',
    packageName: ({ namespace, name }) => (namespace ? `${namespace.replaceAll('/', '.')}:${name}` : name),
  },
  canonicalName: (name) => name.toLowerCase(),
  answersBareNames: false,
  // Eclipse's tools make up a group under `p2` for a bundle whose own they do not know.
  nameForm: { pattern: /^(?!p2\.)[\w.+-]+:[\w.+-]+$/, example: 'org.apache.logging.log4j:log4j-core' },
  // For a jar without its POM, the artifact stands in for the group.
  guessedName: (name) => name.replace(/^.*:(.*)$/, '$1:$1'),
  example: {
    name: 'org.acme:widget',
    spellings: ['org.acme:Widget'],
    purl: 'pkg:maven/org.acme/widget',
    versions: ['1.9', '1.10-rc1', '1.10.RELEASE'],
  },
};
