import { splitVersion } from './product.ts';

/** A form counts as the product's when at least this share of its versioned advisories use it. */
const MIN_SHARE = 0.2;
const YEAR = /^(199|20\d)\d(\.|$)/;

/** `dotted` (15.1.2507), `year` (2013, 2008 r2, 2018-01-05), or a letter prefix (r22). */
function formOf(text: string): string | null {
  const parts = splitVersion(text);
  if (!parts) return null;
  if (parts.prefix) return `prefix ${parts.prefix}`;
  return YEAR.test(parts.release) && !parts.release.includes('.') ? 'year' : 'dotted';
}

const REVISION = /-r?\d+(\.\d+)*$/;
const DISTRIBUTION_REVISION =
  /[-+~](?:\d[\w.+~]*?)?[.+~]?(?:deb|ubuntu|el|fc|amzn|bpo|dfsg|ds|build|suse|mga|pgdg)(?:\d|$|[-.+~])[\w.+~-]*$|-\d+-(?:generic|amd64|arm64|aws|azure|gcp)$/;

export interface Forms {
  /** Removes a distribution's epoch and revision, as in `1:9.2p1-2+deb12u3`. */
  upstreamOf(version: string): string;
  accepts(version: string): boolean;
  example: string | undefined;
}

/** Learns how a product's versions are written from its advisories, given as the versions that each one names. */
export function learnForms(advisories: string[][]): Forms {
  const counts = new Map<string, { advisories: number; example: string }>();
  for (const versions of advisories) {
    const used = new Map<string, string>();
    for (const version of versions) {
      const form = formOf(version);
      if (form) used.set(form, version);
      if (form === 'dotted' && YEAR.test(version)) used.set('year', version);
      if (REVISION.test(version)) used.set('revision', version);
    }
    for (const [form, example] of used) {
      counts.set(form, { advisories: (counts.get(form)?.advisories ?? 0) + 1, example });
    }
  }
  const ranked = [...counts].filter(([form]) => form !== 'revision').sort((a, b) => b[1].advisories - a[1].advisories);
  const isUsual = (form: string | null) =>
    form !== null && (form === ranked[0]?.[0] || (counts.get(form)?.advisories ?? 0) > advisories.length * MIN_SHARE);

  return {
    upstreamOf(version) {
      if (!/[-+~:]/.test(version)) return version;
      const upstream = version.replace(/^.*[+~.]really\.?|^\d+:/, '').replace(DISTRIBUTION_REVISION, '');
      // ImageMagick's 7.0.8-11 and a date are upstream versions, so `-11` is a revision only where entries lack one.
      return isUsual('revision') ? upstream : upstream.replace(REVISION, '');
    },
    accepts: (version) => ranked.length === 0 || isUsual(formOf(version)),
    example: ranked[0]?.[1].example,
  };
}
