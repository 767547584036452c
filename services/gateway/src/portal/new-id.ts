// A page chooses the id of the key or endpoint that it makes, so that it can repeat a request whose reply was lost.
import { z } from 'zod';
import { validated } from '../http/input.ts';
import type { Call, Route } from '../http/reply.ts';

const NewId = z.uuid('X-New-Id must be a UUID').optional();

export const newIdOf = ({ request }: Call) => validated(NewId, request.headers['x-new-id']);

/** Hands the id to a route of the public API, whose own path has no place for one. */
export const withNewId =
  (route: Route): Route =>
  (call) => {
    call.params = { id: newIdOf(call) };
    return route(call);
  };
