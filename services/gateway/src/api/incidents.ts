import type { Bus } from '@assay/bus';
import { riskQuery } from '@assay/contracts';
import { readTime } from '@assay/text';
import { Refusal } from '../http/reply.ts';
import type { Handlers } from './handler.ts';

const TIMEOUT_MS = 10_000;

function readSince(given: string): string {
  // A `+` that is not encoded arrives as a space.
  const text = given.replace(/(T[\d:.]+) (?=\d\d:?\d\d$)/, '$1+');
  // The start of Unix time is how programs ask for everything.
  const ms = readTime(text)?.ms ?? (/^(0|19[78]\d-.*)$/.test(text) ? 0 : undefined);
  if (ms === undefined) throw new Refusal(422, 'since must be a time with one reading, such as 2025-09-08T13:00:00Z.');
  return new Date(ms).toISOString();
}

export const incidentHandlers = (bus: Bus): Handlers<'listIncidents'> => ({
  listIncidents: async ({ query }) =>
    bus.request(riskQuery.incidents, { ...query, since: query.since && readSince(query.since) }, TIMEOUT_MS),
});
