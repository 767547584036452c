// What Syft and Trivy mean by what they write, and by what they leave out.
import { parsePurl } from '@assay/api';

export type Properties = (name: string) => string;

export const isSyft = (tool: string) => /^(tool:\s*)?syft(?![a-z])/i.test(tool);

/** Syft names a source only when it has another name. */
export const ownSource = (purl: string | null) => parsePurl(purl ?? '')?.name;

/** Syft makes CPEs up from a package's name, except for the programs that it recognises, which get a generic purl. */
export const isSyftProgram = (type: string, purl: string | null) =>
  type === 'binary' && parsePurl(purl ?? '')?.type === 'generic';

export const sourceText = (name: string | undefined, version: string | undefined) =>
  name && version ? `${name}@${version}` : name;

export function trivySource(property: Properties): string | undefined {
  const part = (name: string) => property(`aquasecurity:trivy:Src${name}`);
  const [epoch, version, release] = [part('Epoch'), part('Version'), part('Release')];
  const prefix = Number(epoch) > 0 && !version.includes(':') ? `${epoch}:` : '';
  return sourceText(part('Name'), version && prefix + version + (release && `-${release}`));
}

export function syftSource(property: Properties, purl: string | null): string | undefined {
  const part = (name: string) => property(`syft:metadata:${name}`);
  return (
    part('sourceRpm') || sourceText(part('source') || part('originPackage') || ownSource(purl), part('sourceVersion'))
  );
}
