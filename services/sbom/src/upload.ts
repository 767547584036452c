// Reads what is to become a project's inventory.
import { describeProblems, MAX_PROJECT_BYTES, MAX_PROJECT_COMPONENTS, ScanUpload } from '@assay/api';
import { bounded, readPlacedSbom } from '@assay/inventory';
import { API_POLICY, FiledStatement, Policy, type Location, type Upload } from '@assay/policy';
import { Rejected } from '@assay/runtime';
import { z } from 'zod';
import { parseBody, parseWrapped, rejectingFaults, type Formats } from './read.ts';

const MAX_FIELD_CHARS = 4096;
const MAX_STEP_CHARS = 128;
/** A path or a context is repeated for many components, so an inventory can be far larger than its document. */
const MAX_INVENTORY_CHARS = 2 * MAX_PROJECT_BYTES;
/** They are read for every evaluation. */
const MAX_TERMS_CHARS = 1024 * 1024;

const tooLarge = (what: string) => new Rejected('too_large', `${what}. Nothing was stored or billed.`);
const tooMany = () =>
  tooLarge(
    `A project can have ${MAX_PROJECT_COMPONENTS.toLocaleString('en')} components, and this has more. Make several projects of it`,
  );

const cut = (text: string, length = MAX_FIELD_CHARS) => text.slice(0, length);

const cutLocation = ({ file, direct, development, path, ref }: Location): Location => ({
  ...{ file: file && cut(file), direct, development, ref: ref && cut(ref) },
  path: path?.map((step) => cut(step, MAX_STEP_CHARS)),
});

function withinBounds(given: Upload['components']): Upload['components'] {
  let chars = 0;
  return given.map(({ purl, name, version, context, locations }) => {
    const component = {
      ...{ ref: null, purl: purl && cut(purl), name: cut(name), version: cut(version), context },
      locations: locations.map(cutLocation),
    };
    if ((chars += JSON.stringify(component).length) > MAX_INVENTORY_CHARS)
      throw tooLarge('With the path to each component, the inventory is larger than the limit of 32 MiB');
    return component;
  });
}

export function readSbomUpload(body: Uint8Array, formats: Formats): Upload {
  const json = parseBody(body, MAX_PROJECT_BYTES);
  const { specVersion, components } = rejectingFaults(
    () => readPlacedSbom(json, { ...formats, maxComponents: MAX_PROJECT_COMPONENTS }, parseWrapped),
    tooMany,
  );
  const placed = components.map(({ direct, development, path, ...component }) => ({
    ...component,
    locations: [{ direct, development, path }],
  }));
  return { specVersion, components: withinBounds(placed), unchecked: [] };
}

const Scan = ScanUpload.extend({ policy: Policy.default(API_POLICY), vex: z.array(FiledStatement).default([]) });

/** Lists are measured first, since a wrong one of a million items would be a million problems. */
const Lists = z.object({ components: z.array(z.unknown()), unchecked: z.array(z.unknown()).default([]) });

function valid<Value>(schema: z.ZodType<Value>, json: unknown): Value {
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new Rejected('invalid', `${describeProblems(parsed.error)}.`);
  return parsed.data;
}

export function readScanUpload(body: Uint8Array): Upload {
  const json = parseBody(body, MAX_PROJECT_BYTES);
  const lists = valid(Lists, json);
  if (lists.components.length + lists.unchecked.length > MAX_PROJECT_COMPONENTS) throw tooMany();
  const given = json as Partial<ScanUpload>;
  if (JSON.stringify([given.policy, given.vex, given.files]).length > MAX_TERMS_CHARS)
    throw tooLarge('The policy, the VEX statements and the list of files are larger than the limit of 1 MiB');

  const { components, unchecked, commit, ...terms } = valid(Scan, json);
  return {
    specVersion: '',
    components: withinBounds(components.map((each) => ({ ...each, ref: null, context: bounded(each.context ?? {}) }))),
    unchecked: unchecked.map(({ name, reason, locations }) => ({
      ...{ name: cut(name), reason: cut(reason) },
      locations: locations.map(cutLocation),
    })),
    commit,
    terms,
  };
}
