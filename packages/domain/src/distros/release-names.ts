// The one spelling of each distribution's releases. Point releases share the advisories of their release.

const DEBIAN: Record<string, string> = {
  woody: '3.0',
  sarge: '3.1',
  etch: '4',
  lenny: '5',
  squeeze: '6',
  wheezy: '7',
  jessie: '8',
  stretch: '9',
  buster: '10',
  bullseye: '11',
  bookworm: '12',
  trixie: '13',
  forky: '14',
  duke: '15',
  sid: 'sid',
  unstable: 'sid',
};

const UBUNTU: Record<string, string> = {
  trusty: '14.04',
  xenial: '16.04',
  bionic: '18.04',
  focal: '20.04',
  jammy: '22.04',
  kinetic: '22.10',
  lunar: '23.04',
  mantic: '23.10',
  noble: '24.04',
  oracular: '24.10',
  plucky: '25.04',
  questing: '25.10',
  resolute: '26.04',
};

function byCodeName(names: Record<string, string>, text: string): string | undefined {
  const name = text.split(/[^a-z]+/).find((word) => Object.hasOwn(names, word));
  return name && names[name];
}

export const majorRelease = (text: string) => /^\d{1,3}(?![a-z\d])/.exec(text)?.[0];

export const debianRelease = (text: string) =>
  /^3\.[01]\b/.exec(text)?.[0] ?? majorRelease(text) ?? byCodeName(DEBIAN, text);

export const ubuntuRelease = (text: string) => /^\d\d\.\d\d\b/.exec(text)?.[0] ?? byCodeName(UBUNTU, text);

/** Edge calls itself an alpha of the next release. */
export const alpineRelease = (text: string) =>
  /^edge$|^[\d.]+_alpha/.test(text) ? 'edge' : /^v?(\d{1,2}\.\d{1,2})(?!\d)/.exec(text)?.[1];
