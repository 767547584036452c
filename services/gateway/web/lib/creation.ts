// Makes a key or an endpoint so that a lost reply leaves none whose secret nobody saw. The page chooses the new thing's
// id and the seed of its secret, and keeps both until it has an answer. The gateway makes one thing for one id.
import { useEffect } from 'preact/hooks';
import { ApiError, isOutage, isRefusal } from './api.ts';
import { randomBase64, randomUuid } from './random.ts';
import { tabValue } from './storage.ts';

export interface Attempt<Request> {
  id: string;
  seed: string;
  request: Request;
}

const UNANSWERED = {
  key: tabValue<Attempt<unknown> & { accountId: string }>('unanswered-key'),
  endpoint: tabValue<Attempt<unknown> & { accountId: string }>('unanswered-endpoint'),
};

export const forgetAttempts = () => Object.values(UNANSWERED).forEach((kept) => kept.write(undefined));

export const headersOf = ({ id }: Attempt<unknown>) => ({ 'X-New-Id': id });

interface Maker<Request> {
  kind: keyof typeof UNANSWERED;
  accountId: string;
  /** Sends the request, and shows the secret. */
  make: (attempt: Attempt<Request>) => Promise<void>;
  liveIds: () => Promise<string[]>;
}

function sayingItMayExist(error: ApiError): never {
  if (!isOutage(error)) throw error;
  const advice = 'It may have been made all the same. Sending the form again unchanged makes no second one.';
  throw new ApiError(error.status, `${error.message} ${advice}`);
}

export function useCreation<Request>({ kind, accountId, make, liveIds }: Maker<Request>) {
  const kept = UNANSWERED[kind];
  const unanswered = () => (kept.read()?.accountId === accountId ? (kept.read() as Attempt<Request>) : undefined);

  async function finish(attempt: Attempt<Request>): Promise<void> {
    await make(attempt).catch(sayingItMayExist);
    if (unanswered()?.id === attempt.id) kept.write(undefined);
  }

  /** Shows the secret of what an unanswered attempt has made, and makes nothing. */
  async function recover(): Promise<void> {
    const earlier = unanswered();
    if (earlier && (await liveIds()).includes(earlier.id)) await finish(earlier);
  }
  // A failure here leaves the attempt for the next submission.
  useEffect(() => void recover().catch(() => {}), []);

  function begin(request: Request): Promise<void> {
    const attempt = { accountId, id: randomUuid(), seed: randomBase64(32), request };
    kept.write(attempt);
    return finish(attempt).catch((error: unknown) => {
      if (!isOutage(error)) kept.write(undefined);
      throw error;
    });
  }

  return async function create(request: Request): Promise<void> {
    const earlier = unanswered();
    if (!earlier || JSON.stringify(earlier.request) !== JSON.stringify(request))
      return recover().then(() => begin(request));
    return finish(earlier).catch((error: Error) => {
      // What it made has been revoked or removed since.
      if (isRefusal(error, 410)) return begin(request);
      throw error;
    });
  };
}
