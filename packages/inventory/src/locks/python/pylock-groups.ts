// Whether a package in pylock.toml is for development, by the groups and extras that its marker names.
import { isDeployed } from './manifest.ts';
import { canonical } from './names.ts';

const TOKEN = /(?:"([^"]*)"|'([^']*)')(?:\s*in\s+(dependency_groups|extras)\b)?|[()]|\bor\b/g;

/** Makes a function of a marker. Every condition but a development group is taken to hold. */
export function developmentTeller(defaultGroups: string[]): (marker?: string) => boolean | undefined {
  const byDefault = new Set(defaultGroups.map(canonical));
  return (marker = '') => {
    // For each open bracket: whether an earlier alternative holds, and whether this one does so far.
    const outer: { earlier: boolean; current: boolean }[] = [];
    let level = { earlier: false, current: true };
    let isTold = false;
    for (const [token, double, single, set] of marker.matchAll(TOKEN)) {
      if (set) {
        isTold = true;
        const group = canonical(double ?? single ?? '');
        level.current &&= set === 'extras' || byDefault.has(group) || isDeployed(group);
      } else if (token === 'or') level = { earlier: level.earlier || level.current, current: true };
      else if (token === '(') {
        outer.push(level);
        level = { earlier: false, current: true };
      } else if (token === ')') {
        const around = outer.pop();
        if (!around) return undefined;
        level = { ...around, current: around.current && (level.earlier || level.current) };
      }
    }
    return isTold && outer.length === 0 ? !level.earlier && !level.current : undefined;
  };
}
