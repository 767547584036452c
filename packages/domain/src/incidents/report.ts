import { RETRACTION_EVENT, WEBHOOK_EVENT } from '@assay/api';
import type { CompromiseEvent, Report } from '@assay/contracts';
import { canonicalName } from '../names/packages.ts';

export const reportOf = (event: CompromiseEvent, confirmed: boolean): Report => ({
  event: confirmed ? WEBHOOK_EVENT : RETRACTION_EVENT,
  package: canonicalName(event.ecosystem, event.package),
  ecosystem: event.ecosystem,
  source: event.source,
  malware_type: event.malware_type ?? null,
  description: event.description ?? null,
  advisory_url: event.advisory_url ?? null,
  osv_id: event.osv_id ?? null,
});
