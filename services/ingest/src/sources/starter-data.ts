import type { EcosystemId } from '@assay/api';

const TAKEOVER = 'AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H';
const TAKEOVER_BEYOND = 'AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H';
const HARD_TAKEOVER = 'AV:N/AC:H/PR:N/UI:N/S:U/C:H/I:H/A:H';
const LEAK = 'AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N';
const OUTAGE = 'AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H';
const LOCAL_ROOT = 'AV:L/AC:L/PR:L/UI:N/S:U/C:H/I:H/A:H';

/** Id, subject, affected ranges separated by `|`, CVSS 3.1 vector, and description. */
// prettier-ignore
export const FLAWS: [string, string, string, string, string][] = [
  ['CVE-2021-44228', 'cpe:apache:log4j', '>=2.0-beta9 <2.3.1|>=2.4 <2.12.2|>=2.13.0 <2.15.0', TAKEOVER_BEYOND, 'Log4Shell: logging a crafted string makes Log4j load and run remote code through JNDI.'],
  ['CVE-2021-45046', 'cpe:apache:log4j', '>=2.0-beta9 <2.3.1|>=2.4 <2.12.2|>=2.13.0 <2.16.0', 'AV:N/AC:H/PR:N/UI:N/S:C/C:H/I:H/A:H', 'The first Log4Shell fix left JNDI look-ups reachable through some pattern layouts.'],
  ['CVE-2014-0160', 'cpe:openssl:openssl', '>=1.0.1 <1.0.1g', LEAK, 'Heartbleed: a TLS heartbeat with a false length returns process memory, keys included.'],
  ['CVE-2022-3602', 'cpe:openssl:openssl', '>=3.0.0 <3.0.7', OUTAGE, 'A punycode e-mail address in a certificate overruns a stack buffer during verification.'],
  ['CVE-2024-6387', 'cpe:openbsd:openssh', '<4.4|>=8.5p1 <9.8', HARD_TAKEOVER, 'regreSSHion: a race in the login time-out handler of sshd can give root before authentication.'],
  ['CVE-2023-38408', 'cpe:openbsd:openssh', '<9.3p2', TAKEOVER, 'A host that receives a forwarded ssh-agent can make it load libraries and run code.'],
  ['CVE-2018-15473', 'cpe:openbsd:openssh', '<=7.7', 'AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N', 'The reply to a malformed login request reveals whether a user name exists.'],
  ['CVE-2024-3094', 'cpe:tukaani:xz', '5.6.0|5.6.1', TAKEOVER_BEYOND, 'Two release tarballs carried a backdoor aimed at sshd.'],
  ['CVE-2021-23017', 'cpe:f5:nginx', '>=0.6.18 <1.20.1', 'AV:N/AC:H/PR:N/UI:N/S:U/C:H/I:H/A:L', 'A forged DNS reply overwrites one byte in the resolver.'],
  ['CVE-2021-41773', 'cpe:apache:http_server', '2.4.49', TAKEOVER, 'Encoded dots in a path reach files outside the document root, and run them where CGI is on.'],
  ['CVE-2021-42013', 'cpe:apache:http_server', '>=2.4.49 <2.4.51', TAKEOVER, 'Double encoding gets round the first fix for the path traversal.'],
  ['CVE-2022-22965', 'cpe:vmware:spring_framework', '<5.2.20|>=5.3.0 <5.3.18', TAKEOVER, 'Spring4Shell: request binding reaches the class loader and can write a web shell.'],
  ['CVE-2017-5638', 'cpe:apache:struts', '>=2.3.5 <2.3.32|>=2.5 <2.5.10.1', TAKEOVER, 'A crafted Content-Type header is evaluated as an OGNL expression.'],
  ['CVE-2020-1938', 'cpe:apache:tomcat', '>=7.0.0 <7.0.100|>=8.5.0 <8.5.51|>=9.0.0 <9.0.31', TAKEOVER, 'Ghostcat: the AJP connector lets a client read or include any file of a web application.'],
  ['CVE-2021-3156', 'cpe:sudo_project:sudo', '>=1.8.2 <1.8.32|>=1.9.0 <1.9.5p2', LOCAL_ROOT, 'Baron Samedit: a heap overflow in argument handling gives any local user root.'],
  ['CVE-2022-0847', 'cpe:linux:linux_kernel', '>=5.8 <5.10.102|>=5.11 <5.15.25|>=5.16 <5.16.11', LOCAL_ROOT, 'Dirty Pipe: a stale pipe flag lets a user overwrite read-only files.'],
  ['CVE-2024-21626', 'cpe:linuxfoundation:runc', '>=1.0.0-rc93 <1.1.12', 'AV:L/AC:L/PR:N/UI:R/S:C/C:H/I:H/A:H', "A leaked file descriptor lets a container start in the host's file system."],
  ['CVE-2023-38545', 'cpe:haxx:curl', '>=7.69.0 <8.4.0', TAKEOVER, 'A long host name overflows a heap buffer during a slow SOCKS5 handshake.'],
  ['CVE-2023-46604', 'cpe:apache:activemq', '<5.15.16|>=5.16.0 <5.16.7|>=5.17.0 <5.17.6|>=5.18.0 <5.18.3', TAKEOVER, 'An OpenWire message can make the broker instantiate any class on its class path.'],
  ['CVE-2021-23337', 'npm:lodash', '<4.17.21', 'AV:N/AC:L/PR:H/UI:N/S:U/C:H/I:H/A:H', 'An option of the template function is pasted into generated code.'],
  ['CVE-2020-28500', 'npm:lodash', '<4.17.21', 'AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:L', 'Trimming a long run of white space takes quadratic time.'],
  ['CVE-2021-44906', 'npm:minimist', '<0.2.4|>=1.0.0 <1.2.6', TAKEOVER, "An argument can write to an object's prototype through its constructor."],
  ['CVE-2024-34351', 'npm:next', '>=13.4.0 <14.1.1', LEAK, 'A forged Host header makes a Server Action fetch internal addresses.'],
  ['CVE-2021-3749', 'npm:axios', '<0.21.2', OUTAGE, 'A regular expression that trims headers backtracks on crafted input.'],
  ['CVE-2022-25883', 'npm:semver', '<5.7.2|>=6.0.0 <6.3.1|>=7.0.0 <7.5.2', OUTAGE, 'Parsing a range with much white space takes very long.'],
  ['CVE-2020-1747', 'pypi:pyyaml', '>=5.1 <5.3.1', TAKEOVER, 'The full loader builds Python objects from a document, and so runs its code.'],
  ['CVE-2020-14343', 'pypi:pyyaml', '<5.4', TAKEOVER, 'The full loader could still run code after its first fix.'],
  ['CVE-2019-19844', 'pypi:django', '<1.11.27|>=2.0 <2.2.9|>=3.0 <3.0.1', TAKEOVER, "An address that only looks like a user's after case folding receives that user's password reset."],
  ['CVE-2023-32681', 'pypi:requests', '>=2.3.0 <2.31.0', 'AV:N/AC:H/PR:N/UI:R/S:C/C:H/I:N/A:N', 'Proxy credentials are sent on to the destination after a redirect to HTTPS.'],
];

export const EXPLOITED = [
  ...['CVE-2021-44228', 'CVE-2021-45046', 'CVE-2014-0160', 'CVE-2021-41773', 'CVE-2021-42013', 'CVE-2022-22965'],
  ...['CVE-2017-5638', 'CVE-2020-1938', 'CVE-2021-3156', 'CVE-2022-0847', 'CVE-2023-46604'],
];

/** Registry, package, versions, kind of malware, and description. */
// prettier-ignore
export const INCIDENTS: [EcosystemId, string, string, string, string][] = [
  ['npm', 'event-stream', '3.3.6', 'wallet_stealer', 'A new maintainer added a dependency that stole from one Bitcoin wallet application.'],
  ['npm', 'ua-parser-js', '0.7.29 0.8.0 1.0.0', 'cryptominer', 'Releases from a hijacked account installed a miner and a password stealer.'],
  ['npm', 'eslint-scope', '3.7.2', 'credential_stealer', "A release from a hijacked account sent away its users' npm tokens."],
  ['npm', 'debug', '4.4.2', 'wallet_stealer', 'A release made after a phishing attack redirected cryptocurrency payments in browsers.'],
  ['npm', 'chalk', '5.6.1', 'wallet_stealer', 'A release made after a phishing attack redirected cryptocurrency payments in browsers.'],
  ['npm', '@ctrl/tinycolor', '4.1.1 4.1.2', 'worm', 'The Shai-Hulud worm stole tokens and used them to infect further packages.'],
  ['pypi', 'ultralytics', '8.3.41 8.3.42 8.3.45 8.3.46', 'cryptominer', 'A poisoned build pipeline put a miner into the published wheels.'],
];

export const POPULAR_PYPI =
  `boto3 requests urllib3 setuptools certifi packaging python-dateutil numpy pyyaml cryptography pandas
  pydantic click jinja2 pytest sqlalchemy aiohttp pillow flask scipy httpx beautifulsoup4 matplotlib fastapi colorama
  scikit-learn openai django tensorflow torch selenium`.split(/\s+/);
