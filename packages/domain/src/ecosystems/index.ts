import { EcosystemId } from '@assay/api';
import type { Ecosystem } from './ecosystem.ts';
import * as table from './table.ts';

export const ECOSYSTEMS: Record<EcosystemId, Ecosystem> = { ...table };

/** A record with a value for every ecosystem. */
export const perEcosystem = <Value>(valueOf: (ecosystem: EcosystemId) => Value) =>
  Object.fromEntries(EcosystemId.options.map((id) => [id, valueOf(id)])) as Record<EcosystemId, Value>;

export const ecosystemOfPurl = (type: string) => EcosystemId.options.find((id) => ECOSYSTEMS[id].purl.type === type);
