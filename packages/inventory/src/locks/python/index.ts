import type { Format } from '../format.ts';
import { REQUIREMENTS } from './requirements.ts';

export const PYTHON: Format[] = [REQUIREMENTS];
