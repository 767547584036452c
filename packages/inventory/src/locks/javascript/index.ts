import type { Format } from '../format.ts';

export const JAVASCRIPT: Format[] = [];
