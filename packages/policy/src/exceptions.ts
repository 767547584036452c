import type { Finding } from './findings.ts';
import { canonical, isVersion, type Checked } from './package.ts';
import { endOf, type Exception } from './policy.ts';

export const hasId = ({ id, aliases }: Pick<Finding, 'id' | 'aliases'>, wanted: string) =>
  [id, ...aliases].some((own) => own.toLowerCase() === wanted.toLowerCase());

/** `*` stands for any text. */
function fits(name: string, pattern: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return name === pattern;
  let from = first.length;
  for (const part of parts) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && name.length - last.length >= from;
}

/** Whether an exception is about a finding, expired or not. Only one without a wildcard is about malware. */
export function isAbout(exception: Exception, finding: Finding, checked: Checked): boolean {
  const { id, package: pattern = '*', version } = exception;
  if (finding.kind === 'malware' && pattern.includes('*')) return false;
  return (
    (id === '*' ? finding.kind === 'vulnerability' : hasId(finding, id)) &&
    fits(canonical(checked.ecosystem, checked.name), canonical(checked.ecosystem, pattern)) &&
    (version === undefined || isVersion(checked, version))
  );
}

export const isInForce = ({ expires }: Exception, now: Date) => now.getTime() < endOf(expires);
