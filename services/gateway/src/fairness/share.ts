import { Budget } from './budget.ts';
import { Overloaded } from './overloaded.ts';
import type { LimitSettings } from './settings.ts';
import { turns } from './turns.ts';

/** Requests whose key is not known yet. They wait only for metering, so no client can keep this share full. */
const ARRIVING = 'arriving';
/** Requests of no account that wait for their client. */
const ANONYMOUS = 'anonymous';
const MAX_KNOWN_KEYS = 100_000;

/** What one gateway has to share out. */
export function openCapacity(settings: LimitSettings) {
  return {
    requests: new Budget(settings.MAX_IN_FLIGHT),
    checks: new Budget(settings.MAX_CHECKS_IN_FLIGHT),
    bytes: new Budget(settings.MAX_MB_IN_FLIGHT * 1024 * 1024),
    turns: turns({
      alone: settings.CHECKS_AT_ONCE_ALONE,
      shared: settings.CHECKS_AT_ONCE_SHARED,
      restMs: settings.TURN_REST_MS,
    }),
    queueMs: settings.QUEUE_TIMEOUT_SECONDS * 1000,
    /** Whose share a key's requests count against, before metering is asked. It authenticates nobody. */
    accountOfKey: new Map<string, string>(),
  };
}

/** What one request holds of the capacity. Whatever takes more of it throws Overloaded when that is refused. */
export class Share {
  /** Set once metering has said whose request it is. */
  accountId: string | undefined;
  private holder: string | undefined;
  private readonly held = { checks: 0, bytes: 0 };

  constructor(
    private readonly capacity: ReturnType<typeof openCapacity>,
    /** The hash of the key that the request brings. */
    private readonly key: string | undefined,
  ) {}

  enter(): void {
    this.moveTo(this.capacity.accountOfKey.get(this.key ?? '') ?? ARRIVING);
  }

  /** `key` is the one that metering has accepted, if any. */
  identify(accountId: string, key?: string): void {
    const { accountOfKey, turns } = this.capacity;
    this.accountId = accountId;
    turns.noteCaller(accountId);
    if (this.holder === accountId) return;
    if (accountOfKey.size >= MAX_KNOWN_KEYS) accountOfKey.clear();
    if (key) accountOfKey.set(key, accountId);
    this.moveTo(accountId);
  }

  forgetKey = () => void this.capacity.accountOfKey.delete(this.key ?? '');

  /** How many requests its account has under way. */
  get requestsOfAccount(): number {
    return this.capacity.requests.heldBy(this.accountId ?? '');
  }

  take(resource: 'checks' | 'bytes', wanted: number): void {
    const holder = this.accountId ?? ANONYMOUS;
    this.moveTo(holder);
    const budget = this.capacity[resource];
    // An older release of another service sends answers whole, and one of those can be larger than the budget.
    const amount = resource === 'bytes' ? Math.min(wanted, budget.capacity / 2) : wanted;
    if (amount === 0) return;
    if (!budget.take(holder, amount)) throw new Overloaded(resource);
    this.held[resource] += amount;
  }

  giveBack(resource: 'checks' | 'bytes'): void {
    if (this.holder && this.held[resource] > 0) this.capacity[resource].giveBack(this.holder, this.held[resource]);
    this.held[resource] = 0;
  }

  /** Runs bulk work that is worth so many checks in its account's turn. Work that is `begun` waits without a limit. */
  inTurn<Result>(checks: number, work: (waited: boolean) => Promise<Result>, begun = false): Promise<Result> {
    const { turns, queueMs } = this.capacity;
    return turns.run(this.accountId ?? ANONYMOUS, checks, begun ? Infinity : queueMs, work);
  }

  leave(): void {
    this.giveBack('checks');
    this.giveBack('bytes');
    if (this.holder) this.capacity.requests.giveBack(this.holder, 1);
    this.holder = undefined;
  }

  /** It gives up whatever it holds for another. */
  private moveTo(holder: string): void {
    if (this.holder === holder) return;
    this.leave();
    if (!this.capacity.requests.take(holder, 1)) throw new Overloaded('requests');
    this.holder = holder;
  }
}
