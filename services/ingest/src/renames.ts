// Debian and Alpine once shared records under bare CVE ids. Each now has ids of its own, such as DEBIAN-CVE-2024-6387.
import { osvKey } from './formats/osv.ts';

export const BARE_CVE_PREFIX = osvKey('CVE-');
/** When an archive has new ids for this share of the old ones, the rest are gone too. */
const SWITCHED_SHARE = 0.9;

export const hadBareIds = (ecosystem: string) => ecosystem === 'debian' || ecosystem === 'alpine';

/** Of the records with bare ids that name an ecosystem, the keys of those that its archive has replaced. */
export function renamedKeys(
  bare: { key: string; feed: string }[],
  { ecosystem, keys }: { ecosystem: string; keys: Set<string> },
  feed: string,
): string[] {
  const newPrefix = osvKey(`${ecosystem.toUpperCase()}-CVE-`);
  const absent = bare.filter(({ key }) => !keys.has(key));
  const replaced = absent.filter(({ key }) => keys.has(key.replace(BARE_CVE_PREFIX, newPrefix)));
  const hasSwitched = replaced.length >= bare.length * SWITCHED_SHARE;
  return (hasSwitched ? absent : replaced.filter((row) => row.feed === feed)).map(({ key }) => key);
}
