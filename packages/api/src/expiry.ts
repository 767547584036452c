import { LATEST_MS, readTime } from './time.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const UNITS: [name: RegExp, ms: number][] = [
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, HOUR_MS],
  [/^(d|days?)$/, DAY_MS],
  [/^(w|weeks?)$/, 7 * DAY_MS],
  [/^(y|yrs?|years?)$/, 365 * DAY_MS],
];

const DURATION = /^(?:in |\+)?(\d+(?:\.\d+)?) ?([a-z]+)$/;
/** Such as 01/02/2031 and 31-03-25. */
const TWO_READINGS = /^(?:(?:0?[1-9]|1[0-2])[/-]){2}\d{4}\b|^\d\d?[/-]\d\d?[/-]\d\d\b/;
const DATE_AND_OFFSET = /^[^:t]+\d ?[+-]\d\d?:\d\d$/;

/** `problem` follows the name of the field or flag, as in "expires is in the past". */
type Problem = { problem: string };

function momentOf(text: string, nowMs: number): { ms: number; exact: boolean } | Problem {
  const [, count, unit = ''] = DURATION.exec(text) ?? [];
  const unitMs = UNITS.find(([name]) => name.test(unit))?.[1];
  if (unitMs) return { ms: nowMs + Math.round(Number(count) * unitMs), exact: true };
  if (unit === 'm') return { problem: 'could mean minutes or months. Write minutes as 30min, and months in days' };
  if (/^(mo|months?)$/.test(unit)) return { problem: 'is in months, which differ in length. Give days, such as 90d' };

  if (DATE_AND_OFFSET.test(text)) return { problem: 'has an offset and no time. Write it as 2031-03-31T17:00+02:00' };
  const time = readTime(text);
  if (time) return time;
  if (TWO_READINGS.test(text)) return { problem: 'can be read as more than one date. Write it as YYYY-MM-DD' };
  if (/^\d+$/.test(text)) return { problem: 'has no unit. Add one, as in 90d or 12h' };
  return { problem: 'is neither a date (YYYY-MM-DD, with or without a time) nor a duration such as 90d or 12h' };
}

/** When a key stops working, from a time or a duration. A bare date means the start of that day, and no zone means UTC. */
export function readExpiry(given: string, nowMs: number): { expires_at: string } | Problem {
  const moment = momentOf(given.trim().toLowerCase().replace(/\s+/g, ' '), nowMs);
  if ('problem' in moment) return moment;
  if (moment.ms >= LATEST_MS) return { problem: 'is too far ahead. Leave it out for a key that never expires' };
  const expires_at = new Date(moment.ms).toISOString();
  if (moment.ms > nowMs) return { expires_at };
  const assumed = moment.exact ? '' : '. A bare date is the start of that day, and a time without a zone is UTC';
  return { problem: `is not in the future: it means ${expires_at}${assumed}` };
}
