import { ADVISORY_ID } from '@assay/api';
import type { Asked, Bus } from '@assay/bus';
import { lookup } from '@assay/contracts';
import { contextOf, listAffected, search, type Library } from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { pacer } from '@assay/runtime';
import type { View } from '../view/view.ts';
import { findAdvisory } from './advisory.ts';
import { feedTrouble } from './feed-trouble.ts';

async function libraryOf(view: View, { untilMs }: Asked): Promise<Library> {
  await view.requireReady();
  const pace = pacer(untilMs);
  return {
    catalog: view,
    pause: () => (pace.due() ? pace.rest() : Promise.resolve()),
    async load(candidates) {
      const cached = candidates.map(({ target }) => target && view.cached(target));
      const missing = candidates.flatMap(({ target }, at) =>
        target && !cached[at] ? { target, explained: false } : [],
      );
      const read = missing.length > 0 ? await view.sync(missing) : undefined;
      return candidates.map((candidate, at) => ({
        candidate,
        data: cached[at] ?? (candidate.target && read?.get(candidate.target.key)),
      }));
    },
  };
}

/** Serves the portal's search, and what it shows beside a result. */
export function serveLookups(bus: Bus, sql: Sql, view: View): void {
  bus.serve(lookup.search, async ({ text }, asked) => {
    const library = await libraryOf(view, asked);
    const advisory = ADVISORY_ID.test(text) && (await findAdvisory(sql, text, view));
    return advisory ? listAffected(advisory, library) : search(text, library);
  });
  bus.serve(lookup.context, async (subject, asked) => ({
    ...(await contextOf(subject, await libraryOf(view, asked))),
    feeds: feedTrouble(view.dataset, subject.ecosystem, Date.now()),
  }));
}
