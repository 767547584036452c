// Finds the source package, version and release of each distribution package in an SBOM, without Assay's readers.
import type { Package } from './packages.ts';

/** As much of a CycloneDX or an SPDX document as is looked at. */
export interface Document {
  components?: {
    type?: string;
    name: string;
    version?: string;
    purl?: string;
    properties?: { name: string; value: string }[];
  }[];
  packages?: { name: string; versionInfo?: string; externalRefs?: { referenceLocator: string }[] }[];
}

type Component = NonNullable<Document['components']>[number];

export interface Installed {
  purl: string;
  /** Undefined when the document names no release of Debian, Ubuntu or Alpine. */
  source: Package | undefined;
}

const DISTRIBUTION_PURL = /^pkg:(deb|apk|alpine|rpm)\//;

const qualifier = (purl: string, name: string) =>
  decodeURIComponent(new RegExp(`[?&]${name}=([^&#]*)`).exec(purl)?.[1] ?? '') || undefined;

/** `system` is such as `debian-10.2`. */
function ecosystemOf(system: string): string | undefined {
  const [, name, major, minor] = /^([a-z]+)-(\d+)(?:\.(\d+))?/.exec(system) ?? [];
  if (name === 'debian') return `Debian:${major}`;
  if (name === 'alpine') return `Alpine:v${major}.${minor}`;
  if (name === 'ubuntu') return `Ubuntu:${major}.${minor}${Number(major) % 2 === 0 && minor === '04' ? ':LTS' : ''}`;
  return undefined;
}

/** The generator's own properties come first, since Assay goes by the purl. */
function sourceOf({ name, version = '', purl = '', properties = [] }: Component): Omit<Package, 'ecosystem'> {
  const property = (key: string) => properties.find((other) => other.name === key)?.value;
  const trivy = (key: string) => property(`aquasecurity:trivy:Src${key}`);
  const syft = (key: string) => property(`syft:metadata:${key}`);

  const [trivyName, epoch, revision] = [trivy('Name'), trivy('Epoch'), trivy('Release')];
  if (trivyName)
    return {
      name: trivyName,
      version: `${epoch ? `${epoch}:` : ''}${trivy('Version')}${revision ? `-${revision}` : ''}`,
    };
  const [upstream, upstreamVersion] = qualifier(purl, 'upstream')?.split('@') ?? [];
  return {
    name: syft('source') ?? syft('originPackage') ?? upstream ?? name,
    version: syft('sourceVersion') ?? upstreamVersion ?? version,
  };
}

export function installedIn({ components = [], packages = [] }: Document): Installed[] {
  const listed = packages.map(({ name, versionInfo, externalRefs = [] }): Component => {
    const purl = externalRefs.map((ref) => ref.referenceLocator).find((text) => DISTRIBUTION_PURL.test(text));
    return { name, version: versionInfo, purl };
  });
  const system = components.find(({ type }) => type === 'operating-system');
  return [...components, ...listed].flatMap((component) => {
    const { purl = '' } = component;
    if (!DISTRIBUTION_PURL.test(purl)) return [];
    const ecosystem = ecosystemOf(system ? `${system.name}-${system.version}` : (qualifier(purl, 'distro') ?? ''));
    return [{ purl, source: ecosystem === undefined ? undefined : { ecosystem, ...sourceOf(component) } }];
  });
}
