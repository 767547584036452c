import { envelope, PROJECTS_CLEARED, PROJECTS_EXPOSED, type ProjectChanged } from '@assay/contracts';
import { EXPOSED_EVENT } from '@assay/api';
import { eventStore, type Database } from '@assay/event-store';
import { PROJECT_EVENTS } from './project/events.ts';
import { findingsProjection } from './tables/findings.ts';
import { historyProjection } from './tables/history.ts';
import { holdingsProjection } from './tables/holdings.ts';
import { projectsProjection } from './tables/projects.ts';

export const openStore = (db: Database) =>
  eventStore(db, {
    events: PROJECT_EVENTS,
    projections: [projectsProjection, holdingsProjection, findingsProjection, historyProjection],
    announce({ id, time, event }) {
      if (event.type !== 'BlockingChanged') return undefined;
      const { account_id, report } = event;
      const subject = report.event === EXPOSED_EVENT ? PROJECTS_EXPOSED : PROJECTS_CLEARED;
      return { subject, payload: { ...envelope(subject, id, time), account_id, report } satisfies ProjectChanged };
    },
  });

export type Store = ReturnType<typeof openStore>;
