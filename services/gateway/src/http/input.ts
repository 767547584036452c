import type { IncomingMessage } from 'node:http';
import { describeProblems } from '@assay/api';
import { hashSecret } from '@assay/contracts';
import { decodeText } from '@assay/text';
import type { z } from 'zod';
import { Refusal, type Call } from './reply.ts';

const MAX_JSON_BYTES = 1024 * 1024;

export const unauthorized = (detail: string) => new Refusal(401, detail, { 'WWW-Authenticate': 'Bearer' });

/** The hash of the key that the request brings, if any. */
export function bearerCredential({ headers }: IncomingMessage): string | undefined {
  const key = /^Bearer +(\S+) *$/i.exec(headers.authorization ?? '')?.[1];
  return key && hashSecret(key);
}

export function required(credential: string | undefined): string {
  if (!credential) throw unauthorized('An API key is required. Send it as "Authorization: Bearer <API_KEY>".');
  return credential;
}

export function single(query: URLSearchParams, name: string): string | undefined {
  const values = query.getAll(name);
  if (values.length > 1) throw new Refusal(422, `${name} is given ${values.length} times. Give it once.`);
  return values[0];
}

export function validated<Value>(schema: z.ZodType<Value>, value: unknown, status = 422): Value {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Refusal(status, `${describeProblems(parsed.error)}.`);
  return parsed.data;
}

export function requireJsonType({ headers }: IncomingMessage, advice = 'application/json'): void {
  if (!/^\s*application\/([\w.-]+\+)?json\s*(;|$)/i.test(headers['content-type'] ?? '')) {
    throw new Refusal(
      415,
      `The body must be JSON, and other formats such as XML are not read. Send it with "Content-Type: ${advice}".`,
    );
  }
}

export async function readJson({ request, readBody }: Call): Promise<unknown> {
  requireJsonType(request);
  if ((request.headers['content-encoding'] ?? 'identity') !== 'identity')
    throw new Refusal(415, 'This endpoint takes no compressed body.');
  const body = await readBody(MAX_JSON_BYTES, '1 MiB');
  try {
    return JSON.parse(decodeText(body));
  } catch (error) {
    // The parser's message can quote the body, which may hold a secret.
    const place = /position \d+/.exec((error as Error).message)?.[0];
    throw new Refusal(400, `The body is not valid JSON${place ? ` (at ${place})` : ''}.`);
  }
}
