// The types that the client takes from the API. In the tarball, `declareShapes` stands in for this file.
import type { EndpointId, Endpoints, RequestOf, ResponseOf } from '@assay/api';

export type { CheckItem, ComponentContext, SbomRow } from '@assay/api';

export type Requests = {
  [Id in EndpointId]: RequestOf<Id, 'input'> & (Endpoints[Id] extends { upload: object } ? { upload: string } : object);
};
export type Responses = { [Id in EndpointId]: ResponseOf<Id> };
