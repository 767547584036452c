import { z } from 'zod';

export function pageSize(most: number, usual: number) {
  const message = `must be a whole number from 1 to ${most}`;
  return z.coerce.number(message).int(message).min(1, message).max(most, message).default(usual);
}

export const Cursor = z.string().regex(/^\d{1,9}$/, "must be an earlier page's next_cursor");
