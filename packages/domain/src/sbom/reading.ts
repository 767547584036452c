import { Name, type AnyEcosystem, type Purl } from '@assay/api';
import type { CheckTuple } from '@assay/contracts';

/** A check, without the choice of how much to tell. */
export type Question = [name: string, version: string, scope: CheckTuple[2]];

/** One way to understand a component. */
export interface Reading {
  name: string;
  /** Empty when the component has none. */
  version: string;
  ecosystem: AnyEcosystem | null;
  /** The purl as it is checked. A product has none. */
  purl?: Purl;
}

export const isName = (text: string) => Name.safeParse(text).success;

export const isCheckable = ({ name, version, purl }: Reading) =>
  [name, version, purl?.namespace ?? '-', purl?.subpath ?? '-'].every(isName);

const path = (text: string) => text.split('/').map(encodeURIComponent).join('/');

/** It leaves out a qualifier that is too long to name anything, such as an address. */
function purlText({ type, namespace, name, qualifiers, subpath }: Purl, version: string): string {
  const query = [...qualifiers]
    .filter(([key, value]) => /^[\w.-]+$/.test(key) && isName(value))
    .map(([key, value]) => `${key}=${encodeURIComponent(value)}`)
    .join('&');
  const whole = `${namespace ? `${path(namespace)}/` : ''}${encodeURIComponent(name)}@${encodeURIComponent(version)}`;
  return `pkg:${type}/${whole}${query && `?${query}`}${subpath ? `#${path(subpath)}` : ''}`;
}

/** For a reading that is checkable. */
export const questionOf = ({ name, version, purl }: Reading, isRoot = false): Question =>
  purl ? [purlText(purl, version), '', isRoot ? 'root' : 'purl'] : [name, version, 'product'];
