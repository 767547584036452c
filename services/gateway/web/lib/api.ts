import type { SignedIn, SignedOut } from '@assay/contracts';

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Whether the gateway refused with one of these statuses. */
export const isRefusal = (error: Error | undefined, ...statuses: number[]) =>
  error instanceof ApiError && statuses.includes(error.status);

/** Dispatched on `window` when the gateway no longer knows the session. */
export const SESSION_ENDED = 'assay:session-ended';

let csrfToken = '';

/** Calls the gateway. A `Blob` is sent as it is, and any other body as JSON. */
export async function api<Body>(method: string, path: string, body?: object): Promise<Body> {
  const response = await fetch(`/portal/api${path}`, {
    method,
    headers: { 'X-CSRF-Token': csrfToken, ...(body && { 'Content-Type': 'application/json' }) },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, 'Assay cannot be reached. Check your connection and try again.');
  });
  if (response.ok) return (response.status === 204 ? undefined : await response.json()) as Body;

  if (response.status === 401) dispatchEvent(new Event(SESSION_ENDED));
  // A proxy in front of the gateway may answer with a page of its own.
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: unknown };
  throw new ApiError(response.status, typeof detail === 'string' ? detail : `The request failed (${response.status}).`);
}

export async function readSession(): Promise<SignedIn | SignedOut> {
  const session = await api<SignedIn | SignedOut>('GET', '/session');
  csrfToken = session.account ? session.csrf_token : '';
  return session;
}
