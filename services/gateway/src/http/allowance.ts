export interface Speed {
  /** The longest that a client may move nothing. */
  stallMs: number;
  minBytesPerSecond: number;
}

/**
 * How much longer the gateway waits for a client that is sending or reading. Waiting uses it up, and bytes earn it back
 * at the least speed, but never past `stallMs`: a fast start does not pay for a long stall.
 */
export class Allowance {
  private creditMs: number;

  constructor(
    private readonly speed: Speed,
    private totalMs = Infinity,
  ) {
    this.creditMs = speed.stallMs;
  }

  get leftMs(): number {
    return Math.max(0, Math.min(this.creditMs, this.totalMs));
  }

  moved(bytes: number, waitedMs: number): void {
    const { stallMs, minBytesPerSecond } = this.speed;
    this.creditMs = Math.min(stallMs, this.creditMs - waitedMs + (bytes * 1000) / minBytesPerSecond);
    this.totalMs -= waitedMs;
  }
}
