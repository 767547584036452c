// What helps a person read a result, and would be wasted work in every other check.
import type { ResultContext, ResultSubject } from '@assay/contracts';
import { settle } from '../check/check.ts';
import { evaluate } from '../check/evaluate.ts';
import { requestOf } from '../check/request.ts';
import { resolve } from '../check/resolve.ts';
import { isDistro } from '../ecosystems/osv-names.ts';
import type { Finding } from '../risk/assess.ts';
import { explainLevel } from '../risk/level.ts';
import { disputeOf } from './dispute.ts';
import { entryOf, purlFor, type Library } from './listing.ts';
import { namesakesOf } from './namesakes.ts';
import { upgradeFrom } from './upgrade.ts';

function levelsOf(findings: Finding[]): ResultContext['levels'] {
  const byReason = new Map<string, ResultContext['levels'][number]>();
  for (const { vulnerability } of findings) {
    const { id, level, severity } = vulnerability;
    const reason = explainLevel(level, severity);
    const group = byReason.get(reason) ?? { risk_state: level.state, reason, ids: [] };
    byReason.set(reason, group);
    group.ids.push(id);
  }
  return [...byReason.values()];
}

/** Repeats the check. A package is asked for by purl, which also covers those that have no advisory. */
async function recheck({ product, version = '', ecosystem, release }: ResultSubject, { catalog, load }: Library) {
  const request = ecosystem
    ? requestOf([purlFor(ecosystem, product, version, release), version, 'purl', false])
    : requestOf([product, version, null, false]);
  const all = await load(resolve(request, catalog));
  const { candidate, evaluation } = settle(request, all, (each) => evaluate(each.candidate, version, each.data));
  const loaded = all.find((each) => each.candidate === candidate);
  // A file's row may ask among products alone. A package of that name is then not what answered.
  return loaded && candidate.ecosystem === (ecosystem ?? null) ? { loaded, evaluation } : undefined;
}

export async function contextOf(subject: ResultSubject, library: Library): Promise<Omit<ResultContext, 'feeds'>> {
  const { product, version = '', ecosystem } = subject;
  const { loaded, evaluation } = (await recheck(subject, library)) ?? {};
  const assessment = evaluation?.coverage === 'none' ? undefined : evaluation?.assessment;
  const own = (loaded && entryOf(loaded.candidate)) ?? (ecosystem && { name: product, ecosystem });
  // A distribution backports fixes, so its version says nothing about the same number elsewhere.
  const others = await namesakesOf(
    product,
    own,
    ecosystem && isDistro(ecosystem) ? undefined : subject.version,
    library,
  );
  const upgrade = loaded && assessment ? upgradeFrom(version, assessment, loaded) : null;
  const moveTo = assessment?.risk.safe_version ?? upgrade?.unblocked_version;
  return {
    ...others,
    levels: levelsOf(assessment?.findings() ?? []),
    upgrade,
    dispute:
      loaded && moveTo && !ecosystem
        ? await disputeOf(loaded, { version, moveTo }, others.namesakes, library)
        : undefined,
  };
}
