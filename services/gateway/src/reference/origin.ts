import type { IncomingHttpHeaders } from 'node:http';

/** Narrower than what a URL allows: none of these characters means anything in HTML, JSON or a shell's double quotes. */
const PLAIN_ORIGIN = /^https?:\/\/([\w.-]{1,253}|\[[\da-f:.]{2,45}\])(:\d{1,5})?$/i;

/** Where a reader reaches this gateway, or undefined when that is not safe to put in a line that they will paste. */
export function originFor(publicUrl: string | undefined, headers: IncomingHttpHeaders): string | undefined {
  // Behind a TLS proxy, an `http` line would send the reader's key in the clear.
  const scheme = /^https\b/i.test(String(headers['x-forwarded-proto'])) ? 'https' : 'http';
  const origin = publicUrl ? new URL(publicUrl).origin : `${scheme}://${headers.host ?? ''}`;
  return PLAIN_ORIGIN.test(origin) ? origin : undefined;
}
