import type { z } from 'zod';

const MAX_LISTED = 5;

/** Describes a failed parse, as in `items[3].version must not be empty`. */
export function describeProblems(error: z.ZodError, whole = 'the body'): string {
  const problems = error.issues.slice(0, MAX_LISTED).map(({ path, message }) => {
    const where = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`)).join('');
    return `${where.replace(/^\./, '') || whole}${/^[A-Z]/.test(message) ? ':' : ''} ${message}`;
  });
  const more = error.issues.length - problems.length;
  return problems.join('; ') + (more > 0 ? `; and ${more} more` : '');
}
