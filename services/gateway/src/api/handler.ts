import type { EndpointId, Endpoints, RequestOf, ResponseOf } from '@assay/api';
import type { Admission } from '@assay/contracts';
import type { Call, Reply } from '../http/reply.ts';

/** A body that another service has already encoded. The gateway passes it on without parsing it. */
export class Encoded {
  constructor(readonly reply: Partial<Reply>) {}
}

/** A billed endpoint learns its caller when it reserves quota, and a public one has none. */
type Caller<Id extends EndpointId> = Endpoints[Id] extends { billed: true } | { access: 'public' }
  ? unknown
  : { caller: Admission };

/** Handlers get a validated request, and return the body that the table of endpoints promises. */
export type Handlers<Ids extends EndpointId = EndpointId> = {
  [Id in Ids]: (request: RequestOf<Id, 'output'> & Caller<Id>, call: Call) => Promise<ResponseOf<Id> | Encoded>;
};
