import type { Format } from '../format.ts';
import { PDM } from './pdm.ts';
import { PIPFILE } from './pipfile.ts';
import { POETRY } from './poetry.ts';
import { PYLOCK } from './pylock.ts';
import { REQUIREMENTS } from './requirements.ts';
import { UV } from './uv.ts';

export const PYTHON: Format[] = [POETRY, UV, PDM, PIPFILE, PYLOCK, REQUIREMENTS];
