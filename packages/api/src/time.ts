/** A moment that was read from outside. */
export interface ReadTime {
  ms: number;
  /** False when the clock time or the zone was left out. Midnight and UTC are then assumed. */
  exact: boolean;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
/** The zones that e-mail and HTTP dates may name, and Central Europe's, in hours east of UTC. */
const ZONES = new Map(
  Object.entries({ z: 0, ut: 0, utc: 0, gmt: 0, cet: 1, cest: 2 }).concat(
    Object.entries({ est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7 }),
  ),
);

const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t_ -]?(\d\d)(\d\d)(\d\d)?(?![\d:]))?(?!\d)/;
const CLOCK =
  /(?:(?<=\d)t|\bat |\b)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\b\.?)? ?(z|[a-z]{2,4}\b)? ?(?:([+-])(\d\d?):?(\d\d)?\b(?: [a-z]{3,4}\b)?)?/;
/** Weekdays, the endings of "1st" and "2nd", and a zone's long name in brackets. */
const FILLER = /\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|[([].*[)\]]/g;

export const LATEST_MS = Date.UTC(2200, 0);

/** Zero values, such as 0 and Go's year 1, mean that the time is unknown. */
const plausible = (ms: number, exact: boolean) =>
  ms >= Date.UTC(1990, 0) && ms < LATEST_MS ? { ms, exact } : undefined;

/** The plausible years of seconds, milliseconds, microseconds and nanoseconds do not overlap. */
const fromUnix = (count: number) =>
  [1000, 1, 1e-3, 1e-6].map((msPerUnit) => plausible(Math.round(count * msPerUnit), true)).find(Boolean);

const fullYear = (digits: string) => Number(digits) + (digits.length === 2 ? 2000 : 0);

function yearMonthDay(text: string): [number, number, number] | undefined {
  const words = text.replace(FILLER, ' ').match(/[a-z]+|\d+/g) ?? [];
  if (words.length !== 3) return undefined;
  const name = words.find((word) => /^[a-z]{3}/.test(word));
  const [a = '', b = '', c = ''] = words.filter((word) => word !== name);
  if (name) {
    const month = MONTHS.findIndex((full) => full.startsWith(name)) + 1;
    return a.length === 4 ? [Number(a), month, Number(b)] : [fullYear(b), month, Number(a)];
  }
  const [first, second] = [Number(a), Number(b)];
  if (a.length === 4) return [first, second, Number(c)];
  // With dots the day comes first. Otherwise 01/02/2024 has two readings, and 24-03-25 has more.
  const dotted = /\d\. ?\d+\. ?\d/.test(text);
  if (c.length !== 4 && !dotted) return undefined;
  if (dotted || first > 12) return [fullYear(c), second, first];
  return second > 12 || first === second ? [fullYear(c), first, second] : undefined;
}

function fromText(given: string): ReadTime | undefined {
  const text = given.replace(COMPACT, (_, year, month, day, hour?: string, minute?: string, second = '00') =>
    hour ? `${year}-${month}-${day} ${hour}:${minute}:${second}` : `${year}-${month}-${day}`,
  );
  const [clock = '', hour = '0', minute = '0', second = '0', fraction = '0', half, zone, sign, hours, minutes = '0'] =
    CLOCK.exec(text) ?? [];
  const date = yearMonthDay(text.replace(clock, ' '));
  if (!date || Number(hour) > 24 || Number(minute) > 59 || Number(second) > 60 || Number(hours) > 14) return undefined;
  const [year, month, day] = date;
  const midnight = new Date(Date.UTC(year, month - 1, day));
  if (midnight.getUTCFullYear() !== year || midnight.getUTCMonth() !== month - 1) return undefined;

  const zoneHours = sign ? Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60) : ZONES.get(zone ?? 'utc');
  const hourOfDay = half ? (Number(hour) % 12) + (half === 'p' ? 12 : 0) : Number(hour);
  const seconds = ((hourOfDay - (zoneHours ?? NaN)) * 60 + Number(minute)) * 60 + Number(second);
  const ms = Math.round(seconds * 1000) + Number(fraction.padEnd(3, '0').slice(0, 3));
  return plausible(midnight.getTime() + ms, Boolean(sign ?? zone));
}

/**
 * A time as people and programs write it: ISO 8601 and its loose forms, e-mail dates, months by name, and Unix time.
 * Undefined when it is none, or has two readings. Date.parse would guess, and in the machine's own zone.
 */
export function readTime(value: unknown): ReadTime | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const text = String(value).trim().toLowerCase().replace(/\s+/g, ' ');
  if (text.length > 100) return undefined;
  return fromText(text) ?? (/^\d+(\.\d+)?(e\+?\d+)?$/.test(text) ? fromUnix(Number(text)) : undefined);
}
