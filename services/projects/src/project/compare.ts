// What differs between a project's findings before and after an evaluation.
import type { BriefFinding } from '@assay/api';
import { canonical } from '@assay/policy';
import { blocks, findingRank } from './counts.ts';
import type { Finding } from './events.ts';

type Unstamped = Omit<Finding, 'since'>;

/**
 * Makes a function that finds a finding's counterpart in a list. It is the same finding when its purl gains a qualifier,
 * or when its advisory gains a CVE and is known by that from then on.
 */
export function counterpartIn(findings: Finding[]): (finding: Unstamped) => Finding | undefined {
  const keyOf = ({ ecosystem, name, version }: Unstamped, id: string) =>
    `${ecosystem} ${canonical(ecosystem, name)} ${version} ${id}`;
  const aliasesOf = ({ kind, ids }: Unstamped) => (kind === 'vulnerability' ? ids : []);
  const [byId, byAlias] = [new Map<string, Finding>(), new Map<string, Finding>()];
  for (const finding of findings) {
    byId.set(keyOf(finding, finding.id), finding);
    // Two CVEs may share an advisory, and stay two flaws.
    for (const id of aliasesOf(finding)) if (id !== finding.id) byAlias.set(keyOf(finding, id), finding);
  }
  return (finding) => {
    const key = keyOf(finding, finding.id);
    return (
      byId.get(key) ??
      byAlias.get(key) ??
      aliasesOf(finding)
        .map((id) => byId.get(keyOf(finding, id)))
        .find(Boolean)
    );
  };
}

function missingFrom(others: Finding[], findings: Finding[]): Finding[] {
  const counterpart = counterpartIn(others);
  return findings.filter((finding) => !counterpart(finding));
}

const brief = ({ purl, kind, id, ids, verdict, reason, move_to, accepted }: Finding): BriefFinding => ({
  ...{ purl, kind, id, ids, verdict, reason, move_to, accepted },
});

const worstFirst = (findings: Finding[]) =>
  findings
    .map((finding) => ({ finding, rank: findingRank(finding) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ finding }) => brief(finding));

export function compare(before: Finding[], after: Finding[]) {
  const earlier = counterpartIn(before);
  const isJudgedAnew = (finding: Finding) => {
    const old = earlier(finding) ?? finding;
    return old.verdict !== finding.verdict || Boolean(old.accepted) !== Boolean(finding.accepted);
  };
  const [blocked, blocking] = [before.filter(blocks), after.filter(blocks)];
  return {
    came: worstFirst(after.filter((finding) => !earlier(finding))),
    went: worstFirst(missingFrom(after, before)),
    changed: worstFirst(after.filter(isJudgedAnew)),
    exposed: worstFirst(missingFrom(blocked, blocking)),
    // The version to move to was worked out before the change, and may be the very one that is now compromised.
    cleared: worstFirst(missingFrom(blocking, blocked)).map((finding) => ({ ...finding, move_to: null })),
  };
}
