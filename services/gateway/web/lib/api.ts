import type { SignedIn, SignedOut } from '@assay/contracts';

export class ApiError extends Error {
  constructor(
    /** 0 when no answer came. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Whether the gateway refused with one of these statuses. */
export const isRefusal = (error: Error | undefined, ...statuses: number[]) =>
  error instanceof ApiError && statuses.includes(error.status);

/** Whether the request got no verdict, so that it may have taken effect, and may work when it is tried again. */
export const isOutage = (error: unknown) => error instanceof ApiError && (error.status === 0 || error.status >= 500);

/** Dispatched on `window` when a refusal suggests that the session or its account has changed. */
export const SESSION_IN_DOUBT = 'assay:session-in-doubt';

/** The first account that this page saw. It never takes another's token, so nothing begun for one ends as another. */
let accountId: string | undefined;
let csrfToken = '';

function unreachable(): never {
  throw new ApiError(0, 'Assay cannot be reached. Check your connection and try again.');
}

const send = (method: string, path: string, body?: object, headers?: Record<string, string>) =>
  fetch(`/portal/api${path}`, {
    method,
    headers: { 'X-CSRF-Token': csrfToken, ...(body && { 'Content-Type': 'application/json' }), ...headers },
    body: JSON.stringify(body),
  }).catch(unreachable);

async function bodyOf<Body>(response: Response): Promise<Body> {
  if (response.ok) return (response.status === 204 ? undefined : await response.json().catch(unreachable)) as Body;
  // A proxy in front of the gateway may answer with a page of its own.
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: unknown };
  throw new ApiError(response.status, typeof detail === 'string' ? detail : `The request failed (${response.status}).`);
}

export const isOwnAccount = ({ account_id }: SignedIn['account']) => account_id === accountId;

export async function readSession(): Promise<SignedIn | SignedOut> {
  const session = await bodyOf<SignedIn | SignedOut>(await send('GET', '/session'));
  accountId ??= session.account?.account_id;
  if (session.account && isOwnAccount(session.account)) csrfToken = session.csrf_token;
  return session;
}

/** Calls the gateway. The body is sent as JSON. */
export async function api<Body>(
  method: string,
  path: string,
  body?: object,
  headers?: Record<string, string>,
): Promise<Body> {
  const tokenSent = csrfToken;
  let response = await send(method, path, body, headers);
  // A sign-in in another tab replaces the session. The refused request has done nothing, so it is safe to repeat.
  if (response.status === 403) {
    await readSession();
    if (csrfToken !== tokenSent) response = await send(method, path, body, headers);
  }
  if (response.status === 401 || response.status === 403) dispatchEvent(new Event(SESSION_IN_DOUBT));
  return bodyOf(response);
}
