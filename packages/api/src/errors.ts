import { z } from 'zod';

export const ErrorBody = z.object({ detail: z.string().describe('What is wrong and what to do.') });

export const RetiredKey = z.object({ detail: z.object({ error: z.literal('demo_key_retired'), message: z.string() }) });
