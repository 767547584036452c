import { MAX_BATCH_ITEMS, Name } from '@assay/api';
import type { Bus } from '@assay/bus';
import { lookup, ResultSubject, type Operation } from '@assay/contracts';
import { z } from 'zod';
import { validated } from '../http/input.ts';
import { assertCallerWaits, json, type Routes } from '../http/reply.ts';
import type { Sessions } from './sessions.ts';

const TIMEOUT_MS = 10_000;

const SearchQuery = z.object({ q: Name }).transform(({ q }) => ({ text: q.trim() }));

export function lookupRoutes(bus: Bus, { signedIn }: Sessions): Routes {
  /** No quota limits these, so each waits for its account's turn as a full batch does. */
  const route = <Request, Reply>(operation: Operation<Request, Reply>, query: z.ZodType<Request>) => ({
    GET: signedIn((call) => {
      const request = validated(query, Object.fromEntries(call.query));
      return call.share.inTurn(MAX_BATCH_ITEMS, async () => {
        assertCallerWaits(call);
        return json(await bus.request(operation, request, TIMEOUT_MS));
      });
    }),
  });
  return {
    '/portal/api/search': route(lookup.search, SearchQuery),
    '/portal/api/result-context': route(lookup.context, ResultSubject),
  };
}
