// A component's row, and the checks that fill it.
import type { Component } from '@assay/api';
import { readByCpe } from './by-cpe.ts';
import { readByPurl } from './by-purl.ts';
import { mapComponent, type Row } from './mapping.ts';
import { ownerOf, type Owner } from './ownership.ts';
import { isCheckable, questionOf, type Question } from './reading.ts';

export interface Plan {
  row: Row;
  /** Undefined for a row outside coverage. */
  question?: Question;
  owner?: Owner;
}

/** Without `coverage=all`: npm, PyPI and products, by name. */
export function planBase(component: Component): Plan {
  const row = mapComponent(component);
  return row.outside_coverage ? { row } : { row, question: [row.name, row.version, row.ecosystem ?? 'product'] };
}

/** With `coverage=all`: by the first purl that can be checked, or else by a CPE. */
export function planAll(component: Component): Plan {
  const { ref, purl, context = {} } = component;
  const byPurl = [purl ?? '', ...(context.otherPurls ?? [])].flatMap((text) => readByPurl(text, component) ?? []);
  const usable = byPurl.find(isCheckable);
  const reading = usable ?? byPurl[0];
  const byCpe = usable ? undefined : readByCpe(component);
  const chosen = byCpe && (isCheckable(byCpe) || (!reading && byCpe.version === '')) ? byCpe : reading;
  if (!chosen) {
    const row = mapComponent(component);
    return {
      row: { ...row, outside_coverage: true, outside_coverage_reason: row.outside_coverage_reason ?? 'invalid_purl' },
    };
  }

  const { name, version, ecosystem } = chosen;
  const reason = isCheckable(chosen) ? null : version === '' ? 'missing_version' : 'invalid_purl';
  const row: Row = {
    bom_ref: ref,
    purl,
    name,
    version,
    ecosystem,
    outside_coverage: reason !== null,
    outside_coverage_reason: reason,
  };
  return reason ? { row } : { row, question: questionOf(chosen, context.root), owner: ownerOf(component, version) };
}
