// Which changes in the data can change a check's answer. The keys are subjects in lower case.
import { readDistroPurl } from '../distros/purl.ts';
import { distroSubject, EVERY_RELEASE } from '../distros/releases.ts';
import { kernelBehind } from '../distros/signed.ts';
import { ecosystemOfPurl, ECOSYSTEMS } from '../ecosystems/index.ts';
import { packageSubject, splitSubject } from '../names/packages.ts';
import { findProduct } from '../names/products.ts';
import type { Question } from '../sbom/reading.ts';
import { requestOf } from './request.ts';

function subjectsBehind(question: Question): string[] {
  const request = requestOf([...question, false]);
  if (!('purl' in request)) return findProduct(request.name)?.subjects ?? [];

  const { purl, name, version } = request;
  const ecosystem = ecosystemOfPurl(purl.type);
  if (ecosystem) {
    const rules = ECOSYSTEMS[ecosystem].purl;
    const names = [name, ...(rules.readings?.(purl).flat() ?? []), ...(rules.parentsOf?.(name) ?? [])];
    return names.map((other) => packageSubject(ecosystem, other));
  }

  const { distro, release, binary, source } = readDistroPurl(purl, version) ?? {};
  if (!distro || !release || !binary) return [];
  const built = [binary, source, source && kernelBehind(source, binary)].flatMap((each) => each?.name ?? []);
  return built.flatMap((other) => [release, EVERY_RELEASE].map((which) => distroSubject(distro, which, other)));
}

/** Every subject that `resolve` may take for a question of an SBOM, whatever data there is. */
export const watchedKeys = (question: Question) => subjectsBehind(question).map((subject) => subject.toLowerCase());

/** The keys that a change in a subject's records concerns. A name that a generator guessed for it is in doubt from then on. */
export function keysOfChange(subject: string): string[] {
  const [kind, name] = splitSubject(subject);
  const rules = Object.hasOwn(ECOSYSTEMS, kind) ? ECOSYSTEMS[kind as keyof typeof ECOSYSTEMS] : undefined;
  const guessed = rules?.guessedName?.(name);
  return [subject, ...(guessed ? [`${kind}:${guessed}`] : [])].map((key) => key.toLowerCase());
}
