import { EcosystemId } from '@assay/api';
import { expect, test } from 'vitest';
import { keysOfChange, watchedKeys } from '../check/watched.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { packageSubject } from '../names/packages.ts';
import { identitiesOf, purlOfPlan } from './identity.ts';
import { planAll } from './plan.ts';
import { keysOfAffected, readSought } from './search.ts';

const component = (given) => ({
  ref: null,
  purl: null,
  name: 'x',
  version: '',
  ...(typeof given === 'string' ? { purl: given } : given),
});
const LIBLZMA = 'pkg:deb/debian/liblzma5@5.6.0-0.2?distro=debian-12&upstream=xz-utils';
const BY_CPE = { version: '1.0.1f', context: { cpes: ['cpe:2.3:a:openssl:openssl:1.0.1f:*:*:*:*:*:*:*'] } };

test.each([
  ['pkg:npm/@acme/widget@1.0.0', 'pkg:npm/%40acme/widget@1.0.0?package-id=1', 'yes'],
  ['pkg:npm/widget@1.0.0', 'pkg:npm/%40acme/widget@1.0.0', 'no'],
  ['pkg:npm/widget@1.0.0', 'pkg:pypi/widget@1.0.0', 'no'],
  ['pkg:npm/widget@1.0.0', 'pkg:npm/widget@1.0.0-rc.1', 'no'],
  ['pkg:npm/widget@1.0.0', { purl: 'pkg:npm/widget', version: '1.0.0' }, 'yes'],
  ['pkg:npm/widget@1.0.0', { purl: 'pkg:npm/widget', version: '2.0.0' }, 'no'],
  ['pkg:npm/debug@4.4.2', 'pkg:npm/logger@npm:debug@4.4.2', 'yes'],
  ['pkg:npm/widget@1.0.0', 'pkg:npm/widget@%5E1.0.0', 'maybe'],
  ['pkg:npm/widget@*', 'pkg:npm/widget@3.0.0', 'yes'],
  ['pkg:pypi/Flask_Cors@3.0', 'pkg:pypi/flask-cors@3.0.0', 'yes'],
  ['pkg:golang/example.com/Acme/kit@1.2.3', 'pkg:golang/example.com/acme/kit@v1.2.3', 'yes'],
  ['pkg:deb/debian/xz-utils@5.6.0', LIBLZMA, 'yes'],
  ['pkg:deb/liblzma5', LIBLZMA, 'yes'],
  ['pkg:deb/debian/liblzma5@5.6', LIBLZMA, 'no'],
  ['pkg:deb/ubuntu/liblzma5', LIBLZMA, 'no'],
  ['pkg:deb/debian/liblzma5?distro=bookworm', LIBLZMA, 'yes'],
  ['pkg:deb/debian/liblzma5?distro=debian-11', LIBLZMA, 'no'],
  ['pkg:rpm/fedora/xz@5.6.0-2.fc40', 'pkg:rpm/fedora/xz@1:5.6.0-2.fc40', 'yes'],
  ['pkg:generic/openssl@1.0.1f', BY_CPE, 'yes'],
  ['pkg:github/acme/action@v4', 'pkg:github/Acme/Action@v4', 'yes'],
  ['pkg:npm/left-pad@1.3.0', { name: 'left-pad', version: '1.3.0' }, 'maybe'],
  ['pkg:npm/left-pad@1.3.0', { name: 'left-pad', version: '1.2.0' }, 'no'],
  ['pkg:npm/@acme/widget@1.0.0', { name: '@acme/widget@git+ssh://git.example/widget' }, 'maybe'],
  ['pkg:npm/widget', { name: '@acme/widget' }, 'no'],
  ['pkg:maven/org.acme/widget@1.0', 'pkg:maven/widget/widget@1.0', 'maybe'],
  ['pkg:maven/org.acme/widget@1.0', 'pkg:maven/org.other/widget@1.0', 'no'],
  ['pkg:golang/example.com/acme/kit/v2@v2.0.0', 'pkg:golang/example.com/acme/kit@v2.0.0', 'yes'],
  ['pkg:golang/example.com/acme/kit@v2.0.0', 'pkg:golang/example.com/acme/kit/v2@v2.0.0', 'yes'],
  ['pkg:golang/example.com/acme/kit', 'pkg:golang/example.com/acme/kit/v2@v2.0.0', 'maybe'],
  ['pkg:golang/example.com/acme/kit@v1.0.0', 'pkg:golang/example.com/acme/kit/sub@v1.0.0?type=package', 'yes'],
  ['pkg:apk/wolfi/openssl', 'pkg:apk/wolfi/libcrypto3@3.1.0-r0?upstream=openssl', 'yes'],
  ['pkg:rpm/rhel/openssl', 'pkg:rpm/redhat/openssl-libs@3.0.1-41?upstream=openssl-3.0.1-41.src.rpm', 'maybe'],
  ['pkg:deb/debian/zlib@1.2.11', 'pkg:deb/debian/zlib@1:1.2.11.dfsg-2', 'yes'],
  ['pkg:deb/debian/openssh@9.2', 'pkg:deb/debian/openssh@1:9.2p1-2', 'maybe'],
  ['pkg:generic/openssl@3.0.2', 'pkg:deb/ubuntu/libssl3@3.0.2-0ubuntu1?upstream=openssl', 'maybe'],
  ['pkg:deb/debian/openssl@1.0.1f-1', BY_CPE, 'maybe'],
  ['pkg:npm/redis', 'pkg:generic/redis@7.0.0', 'no'],
])('%s finds %j: %s', (sought, held, expected) => {
  const { keys, finds } = readSought(sought);
  expect(finds(component(held))).toBe(expected);
  if (expected !== 'no') expect(identitiesOf(component(held)).some(({ key }) => keys.includes(key))).toBe(true);
});

test.each([
  ['pkg:maven/log4j-core', 'no whole Maven name'],
  ['pkg:go/stdlib', "Go's is golang"],
  ['pkg:npm/@acme/*', 'wildcard'],
  ['pkg:deb/debian/xz-utils@>=5.6.0', 'cannot be read'],
  ['pkg:deb/debian/xz-utils@5.6.x', 'cannot be read'],
  ['pkg:npm/lodash@latest', 'cannot be read'],
])('%s could find nothing, and is refused', (sought, problem) => expect(readSought(sought).problem).toContain(problem));

test.each([BY_CPE, { purl: 'pkg:npm/widget', version: '1.0.0' }, LIBLZMA])(
  'the purl that is shown for %j finds it',
  (held) => {
    const purl = purlOfPlan(planAll(component(held)));
    expect([purl.includes('@'), readSought(purl).finds(component(held))]).toEqual([true, 'yes']);
  },
);

test.each([
  ...EcosystemId.options.map((id) => [
    packageSubject(id, ECOSYSTEMS[id].example.name),
    `${ECOSYSTEMS[id].example.purl}@1.0.0`,
  ]),
  ['npm:JSONStream', 'pkg:npm/jsonstream@1.0.0'],
  ['go:example.com/acme/kit/v2', 'pkg:golang/example.com/acme/kit@v2.1.0'],
  ['go:example.com/acme/kit', 'pkg:golang/example.com/acme/kit/sub@v1.0.0'],
  ['maven:org.acme:widget', 'pkg:maven/widget/widget@1.0'],
  ['debian:12/xz-utils', LIBLZMA],
  ['debian:*/xz-utils', LIBLZMA],
  ['debian:12/linux', 'pkg:deb/debian/linux-image-amd64@6.1.0-1?distro=debian-12&upstream=linux-signed-amd64'],
  ['cpe:openssl:openssl', BY_CPE],
  ['cpe:f5:nginx', 'pkg:generic/nginx@1.20.0'],
])('a change under %s reaches %j', (subject, held) => {
  const watched = watchedKeys(planAll(component(held)).question);
  expect(keysOfChange(subject).filter((key) => watched.includes(key))).not.toEqual([]);
});

test.each([
  [{ ecosystem: 'debian', release: '12', product: 'xz-utils' }, 'pkg:deb/debian/liblzma5@5.6.0-1?upstream=xz-utils'],
  [{ ecosystem: null, product: 'openssl' }, 'pkg:rpm/redhat/openssl@3.0.1-41?distro=rhel-9.0'],
  [{ ecosystem: 'maven', product: 'org.acme:widget' }, 'pkg:maven/widget/widget@1.0'],
  [{ ecosystem: 'npm', product: 'lodash' }, { name: 'lodash' }],
])('an advisory about %j leads to %j, which cannot be judged', (affected, held) =>
  expect(identitiesOf(component(held)).some(({ key }) => keysOfAffected(affected).includes(key))).toBe(true),
);
