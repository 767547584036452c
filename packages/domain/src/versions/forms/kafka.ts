import type { VersionForm } from './form.ts';

/** Downloads put Scala's version first: `kafka_2.13-3.5.0`. Confluent's builds have numbers of their own. */
export const kafka: VersionForm = {
  rewrite: (version) => version.replace(/^2\.\d+(?:\.\d+)?-(?=\d+\.\d+\.\d)/, ''),
  foreign: /-(?:ccs|ce)\b/,
};
