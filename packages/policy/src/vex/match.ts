// Which statement speaks about a finding. One about another product must never clear it.
import { parsePurl, type Purl } from '@assay/api';
import { ecosystemOfPurl } from '@assay/domain';
import { hasId } from '../exceptions.ts';
import type { Finding } from '../findings.ts';
import type { Acceptance } from '../judge.ts';
import { canonical, isVersion, type Checked, type Named } from '../package.ts';
import type { FiledStatement, Statement, Subject } from './statement.ts';
import { isInRange } from './vers.ts';

/** What is known of the file in which a package was found. */
export interface Holder {
  projects: { name: string; version?: string; purl?: string; ref?: string }[];
  serial?: string;
}

type Target = Named & { purl?: string | null; ref?: string | null };

const nameIn = ({ type, namespace, name }: Purl) =>
  canonical(ecosystemOfPurl(type), namespace ? `${namespace}/${name}` : name);

/** A qualifier counts when both have it, so that a statement about one release does not speak for another. */
const isSamePackage = (stated: Purl, own: Purl) =>
  stated.type === own.type &&
  nameIn(stated) === nameIn(own) &&
  ['distro', 'arch'].every((key) => {
    const [theirs, ours] = [stated, own].map(({ qualifiers }) => qualifiers.get(key));
    return !theirs || !ours || theirs === ours;
  });

const bareSerial = (serial = '') => serial.toLowerCase().replace('urn:uuid:', '');

/** A project may be named by a purl of any type, such as that of its image. */
function isSubject(subject: Subject, target: Target, serial: string | undefined, isProject: boolean): boolean {
  const [stated, own] = [subject.purl, target.purl].map((purl) => parsePurl(purl ?? ''));
  const name = stated ? stated.name : subject.name;
  const byPurl = stated && own && isSamePackage(stated, own);
  const isLoose = !stated || (isProject && !(own && ecosystemOfPurl(stated.type) && ecosystemOfPurl(own.type)));
  const byName = isLoose && name?.toLowerCase() === target.name.toLowerCase();
  const byRef =
    subject.ref === (target.ref ?? null) && (!subject.serial || bareSerial(subject.serial) === bareSerial(serial));
  if (!byPurl && !byName && !byRef) return false;

  const isAt = (version: string) => version === own?.version || isVersion(target, version);
  const version = stated?.version ?? subject.version;
  return (
    (version === undefined || isAt(version)) &&
    (subject.versions?.some((text) => (/^vers:/i.test(text) ? isInRange(target, text) : isAt(text))) ?? true)
  );
}

function isAbout({ products }: Statement, checked: Checked, { projects, serial }: Holder): boolean {
  const isPackage = (subject: Subject) => isSubject(subject, { ...checked, ref: checked.bom_ref }, serial, false);
  const isProject = (subject: Subject) =>
    projects.some((project) => isSubject(subject, { ...project, version: project.version ?? '' }, serial, true));
  return products.some(({ subcomponents = [], ...product }) =>
    subcomponents.length > 0
      ? subcomponents.some(isPackage) && isProject(product)
      : isPackage(product) || isProject(product),
  );
}

/** The latest statement about a finding. Of those with the same time, the last. */
export function statementFor<Given extends Statement>(
  statements: Given[],
  finding: Finding,
  checked: Checked,
  holder: Holder,
): Given | undefined {
  return statements
    .filter((statement) => statement.ids.some((id) => hasId(finding, id)) && isAbout(statement, checked, holder))
    .sort((a, b) => a.timeMs - b.timeMs)
    .at(-1);
}

/** What `judge` takes as `byVex`. */
export const acceptingByVex =
  (statements: FiledStatement[], checked: Checked, holder: Holder) =>
  (finding: Finding): Acceptance | undefined => {
    const statement = statementFor(statements, finding, checked, holder);
    return statement?.clears ? { by: 'vex', reason: statement.reason, file: statement.file } : undefined;
  };
