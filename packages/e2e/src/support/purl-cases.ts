import type { CheckResult } from '@assay/api';

/** The ids of a result's findings, with their aliases. */
export const idsIn = ({ cves, advisories = [] }: CheckResult) =>
  [...(cves ?? []), ...advisories].flatMap(({ id, aliases = [] }) => [id, ...aliases]);

/** Each version, of those separated by spaces, in the place of the purl's `@`. */
export const purlsAt = (purl: string, versions: string) =>
  versions
    .split(' ')
    .filter(Boolean)
    .map((version) => purl.replace('@', `@${version}`));

const debian = (name: string, release: string, more = '') => `pkg:deb/debian/${name}@?distro=debian-${release}${more}`;
const alpine = (name: string, release: string, more = '') => `pkg:apk/alpine/${name}@?distro=alpine-${release}${more}`;

/** Real advisories: the purl, the advisory, the versions that it affects, and those that it does not. */
export const PURL_CASES: [purl: string, id: string, affected: string, clear: string][] = [
  [
    'pkg:maven/org.apache.logging.log4j/log4j-core@',
    'CVE-2021-44228',
    '2.14.1 2.0-beta9 2.0-rc1 2.0',
    '2.15.0 2.12.2 2.0-beta8',
  ],
  ['pkg:maven/org.apache.logging.log4j/log4j-api@', 'CVE-2021-44228', '', '2.14.1'],
  [
    'pkg:maven/org.springframework/spring-beans@',
    'CVE-2022-22965',
    '5.2.9.RELEASE 5.2.19.RELEASE',
    '5.2.20.RELEASE 5.2.20',
  ],
  ['pkg:maven/com.fasterxml.jackson.core/jackson-databind@', 'CVE-2020-36518', '2.13.2', '2.13.2.1'],
  [
    'pkg:golang/golang.org/x/crypto@',
    'GO-2021-0227',
    'v0.0.0-20200622213623-75b288015ac9',
    'v0.0.0-20201216223049-8b5274cf687f v0.1.0',
  ],
  [
    'pkg:golang/github.com/docker/docker@',
    'CVE-2024-41110',
    'v27.1.0+incompatible v23.0.15%2Bincompatible',
    'v27.1.1+incompatible',
  ],
  ['pkg:golang/github.com/golang-jwt/jwt/v4@', 'CVE-2025-30204', 'v4.5.1', 'v4.5.2'],
  ['pkg:golang/github.com/golang-jwt/jwt@#v5', 'CVE-2025-30204', 'v5.2.1', 'v5.2.2'],
  ['pkg:golang/github.com/golang-jwt/jwt@', 'CVE-2025-30204', 'v3.2.2+incompatible', ''],
  ['pkg:golang/stdlib@', 'CVE-2023-39325', '1.20.9 1.21.2 1.21.0-rc.2 go1.21.2 go1.21rc2', '1.20.10 1.21.3 go1.21.3'],
  ['pkg:cargo/time@', 'CVE-2020-26235', '0.1.45 0.2.22 0.2.3', '0.2.23'],
  ['pkg:cargo/ansi_term@', 'RUSTSEC-2021-0139', '0.12.1', ''],
  ['pkg:gem/nokogiri@', 'CVE-2022-24836', '1.13.3 1.13.3-java', '1.13.4 1.13.4-x86_64-linux'],
  ['pkg:gem/activerecord@', 'CVE-2022-32224', '7.0.3', '7.0.3.1 7.0.0.rc1'],
  ['pkg:nuget/newtonsoft.json@', 'CVE-2024-21907', '12.0.2 12.0.3', '13.0.1 13.0.1.0'],
  ['pkg:nuget/AjaxNetProfessional@', 'GHSA-6r7c-6w96-8pvw', '21.11.29', '21.11.29.1'],
  ['pkg:composer/symfony/http-kernel@', 'CVE-2022-24894', 'v5.4.19', 'v5.4.20'],
  ['pkg:composer/magento/community-edition@', 'CVE-2024-34102', '2.4.6-p5 2.4.6', '2.4.6-p6 2.4.6-p10'],
  [debian('libc6', '12', '&upstream=glibc'), 'CVE-2023-4911', '2.36-9+deb12u2', '2.36-9+deb12u3'],
  [debian('openssh-server', '12', '&upstream=openssh'), 'CVE-2024-6387', '1:9.2p1-2+deb12u2', '1:9.2p1-2+deb12u3'],
  [debian('openssh-server', '11', '&upstream=openssh'), 'CVE-2024-6387', '', '1:8.4p1-5+deb11u3'],
  [
    debian('zlib1g', '11', '&upstream=zlib&epoch=1'),
    'CVE-2022-37434',
    '1.2.11.dfsg-2+deb11u1',
    '1.2.11.dfsg-2+deb11u2',
  ],
  [debian('bsdutils', '11', '&upstream=util-linux%402.36.1-8+deb11u1'), 'CVE-2024-28085', '1:2.36.1-8+deb11u1', ''],
  [debian('apt', '12'), 'CVE-2011-3374', '2.6.1', ''],
  [debian('zlib', '12'), 'CVE-2023-45853', '1:1.2.13.dfsg-1', ''],
  [debian('openssl', '10.2'), 'DSA-5103-1', '1.1.1d-0+deb10u2', '1.1.1d-0+deb10u8'],
  [debian('openssl', '10.2'), 'CVE-2022-0778', '1.1.1d-0+deb10u2', '1.1.1d-0+deb10u8'],
  [
    alpine('ssl_client', '3.18.0', '&upstream=busybox'),
    'CVE-2023-42366',
    '1.36.0-r9 1.36.1-r5',
    '1.36.1-r6 1.36.1-r15',
  ],
  [alpine('ssl_client', '3.19.0', '&upstream=busybox'), 'CVE-2023-42366', '1.36.1-r15', '1.36.1-r16'],
  [alpine('libcrypto3', '3.18.0', '&upstream=openssl'), 'CVE-2023-5363', '3.1.0-r4', '3.1.4-r0'],
  [alpine('zlib', '3.18.0'), 'CVE-2023-45853', '', '1.2.13-r1'],
  [alpine('openssl', '3.14.0'), 'CVE-2021-3711', '1.1.1k-r0', '1.1.1l-r0'],
  ['pkg:deb/ubuntu/wayland@?distro=ubuntu-22.04', 'CVE-2021-3782', '1.20.0-1', '1.20.0-1ubuntu0.1'],
  ['pkg:deb/ubuntu/netty@?distro=ubuntu-22.04', 'CVE-2022-24823', '1:4.1.48-4', ''],
  [
    'pkg:rpm/almalinux/openssl-libs@?distro=almalinux-9.0&epoch=1',
    'ALSA-2022:7288',
    '3.0.1-41.el9_0',
    '3.0.1-43.el9_0',
  ],
  [
    'pkg:rpm/rocky/openssl-libs@?distro=rocky-9.0&epoch=1&upstream=openssl',
    'RLSA-2022:7288',
    '3.0.1-41.el9_0',
    '3.0.1-43.el9_0',
  ],
];
