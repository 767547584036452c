import { CHECKPOINTS, EVENT_LOG } from '@assay/event-store';

export const MIGRATIONS = [EVENT_LOG, CHECKPOINTS];
