import type { Tier } from '@assay/api';

export const TIER_NAMES: Record<Tier, string> = {
  free: 'Free',
  solo: 'Solo',
  platform_starter: 'Platform Starter',
  platform: 'Platform',
};

export const count = (value: number) => value.toLocaleString('en');
export const counted = (value: number, noun: string) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Never rounds a probability to certainty, either way. */
export function percent(share: number): string {
  if (share < 0.001) return '<0.1%';
  return share > 0.999 ? '>99.9%' : `${(share * 100).toFixed(1)}%`;
}

/** Billing days are UTC days, so dates are shown in UTC. */
export const date = (time: string) => new Date(time).toLocaleDateString('en', { dateStyle: 'medium', timeZone: 'UTC' });
export const shortDate = (time: string) =>
  new Date(time).toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
export const dateAndTime = (time: string) => `${date(time)}, ${new Date(time).toISOString().slice(11, 16)} UTC`;

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export function relative(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  if (!unit) return seconds > 5 ? 'within a minute' : 'just now';
  if (Math.abs(seconds) > 30 * 86_400) return date(time);
  return new Intl.RelativeTimeFormat('en').format(Math.trunc(seconds / unit[1]), unit[0]);
}
