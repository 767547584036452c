import type { RequestListener } from 'node:http';

/**
 * Sends `GET /v1/check` straight to its handler, and everything else to Express. Express's routing costs about as much
 * as the rest of a check (see docs/performance.md). Other spellings of the path reach the same handler through Express.
 */
export const withFastPath =
  (check: RequestListener, express: RequestListener): RequestListener =>
  (request, response) =>
    (request.method === 'GET' && request.url?.startsWith('/v1/check?') ? check : express)(request, response);
