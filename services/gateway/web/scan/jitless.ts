// Zod tries `eval` when a schema is made, which the content security policy reports. So this is imported before any schema.
import { z } from 'zod';

z.config({ jitless: true });
