import type { Bus } from '@assay/bus';
import { metering } from '@assay/contracts';
import { coalesce, type Service } from '@assay/runtime';

const GROUP = 1000;
const MAX_BACKLOG = 50_000;
const TIMEOUT_MS = 1500;

interface Release {
  id: string;
  slots?: number[];
}

/** Gives back the reservations of failed requests, and keeps trying for those that metering has not confirmed. */
export function releases(service: Service, bus: Bus) {
  const backlog: Release[] = [];

  async function flush() {
    while (backlog.length > 0) {
      const group = backlog.slice(0, GROUP);
      await bus.request(metering.release, group, TIMEOUT_MS);
      backlog.splice(0, group.length);
    }
  }
  service.onStop(flush);
  service.every(250, 'releasing reservations', flush);

  /** Never fails. It resolves after the first attempt, so that a client that retries at once finds its quota back. */
  const release = coalesce<Release, undefined>({ name: 'release', concurrency: 2, maxGroup: GROUP }, async (group) => {
    await bus.request(metering.release, group, TIMEOUT_MS).catch(() => {
      // Whole reservations expire by themselves, so they are the ones to drop. Slots may have a call event to void.
      backlog.push(...group.filter(({ slots }) => backlog.length < (slots ? 2 * MAX_BACKLOG : MAX_BACKLOG)));
    });
    return group.map(() => undefined);
  });
  return { release };
}

export type Releases = ReturnType<typeof releases>;
