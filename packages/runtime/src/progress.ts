/** With nothing to do for this long after a failure, the work that failed has gone to another replica. */
const FORGET_FAILURE_MS = 5000;

/** How long a loop has had work and has not got on with it. All times are on one clock. */
export class Progress {
  private stalledSinceMs: number | undefined;
  private runningSinceMs: number | undefined;
  private failedAtMs = -Infinity;

  began(nowMs: number): void {
    this.stalledSinceMs ??= nowMs;
    this.runningSinceMs = nowMs;
  }

  /** A long run has done a part of its work. */
  advanced(nowMs: number): void {
    if (this.runningSinceMs !== undefined) this.stalledSinceMs = this.runningSinceMs = nowMs;
  }

  ended(outcome: 'done' | 'idle' | 'failed', nowMs: number): void {
    this.runningSinceMs = undefined;
    if (outcome !== 'idle') this.failedAtMs = outcome === 'failed' ? nowMs : -Infinity;
    if (nowMs - this.failedAtMs > FORGET_FAILURE_MS) this.stalledSinceMs = undefined;
  }

  /** Failing runs count as much as one that does not end. */
  stalledMs = (nowMs: number) => nowMs - (this.stalledSinceMs ?? nowMs);

  /** How long the current run has given no sign. */
  hungMs = (nowMs: number) => nowMs - (this.runningSinceMs ?? nowMs);
}
