export interface Period {
  startMs: number;
  /** The first instant of the next period. */
  endMs: number;
}

/** The billing period that contains `nowMs`. Periods start at midnight UTC on the day of the month the account was made. */
export function periodAt(createdAt: Date, nowMs: number): Period {
  const now = new Date(nowMs);
  const anniversary = (monthsAhead: number) => {
    const [year, month] = [now.getUTCFullYear(), now.getUTCMonth() + monthsAhead];
    const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
    return Date.UTC(year, month, Math.min(createdAt.getUTCDate(), lastDay));
  };
  const offset = anniversary(0) <= nowMs ? 0 : -1;
  return { startMs: anniversary(offset), endMs: anniversary(offset + 1) };
}
