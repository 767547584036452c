// Enterprise Linux ships several lines of some packages side by side, as module streams. A fix is for its own line alone.
import type { Span } from '@assay/contracts';
import { rpmVersions } from '../versions/rpm.ts';

export const isModular = (version: string) => /\.module[+_]/.test(version);

/** `nodejs:16`, from a label such as `nodejs:16:8060020220519104654:d63f516d`. */
export const streamOf = (label: string | undefined) => label && /^[^:]+:[^:]+/.exec(label)?.[0];

const moduleOf = (stream: string) => stream.split(':')[0];

/** Whether a span is about the line of an installed package. Where either's stream is not known, it may be. */
export function isSameLine({ fixed, streams = [] }: Span, modular: boolean, stream: string | undefined): boolean {
  if (fixed !== undefined && isModular(fixed) !== modular) return false;
  const ofModule = streams.filter((other) => stream !== undefined && moduleOf(other) === moduleOf(stream));
  return ofModule.length === 0 || ofModule.includes(stream ?? '');
}

/** An erratum's title names its streams. A fix that is numbered like one, as 16.14.0 is in nodejs:16, starts there. */
function inStreams(span: Span, title: string): Span {
  const streams = title.match(/[\w.+-]+:[\w.-]*\w/g) ?? undefined;
  const [, epoch = '', version = ''] = /^(\d+:)?(.*)/.exec(span.fixed ?? '') ?? [];
  const number = streams
    ?.map((stream) => stream.slice(stream.indexOf(':') + 1))
    .find((name) => version.startsWith(`${name}.`) || version.startsWith(`${name}-`));
  return { ...span, streams, from: span.from ?? (number && epoch + number) };
}

const buildOf = ({ from, fixed = '' }: Span) => `${from} ${fixed.replace(/\.module[+_].*/, '')}`;
const keyOf = ({ fixed = '' }: Span) => rpmVersions.bound(fixed) ?? '';

/** Narrows one package's spans to their streams. An erratum may list several builds of one fix, and the first counts. */
export function withStreams(spans: Span[], title: string): Span[] {
  const isFix = ({ fixed = '' }: Span) => isModular(fixed);
  const fixes = spans.filter(isFix).map((span) => inStreams(span, title));
  const isRebuild = (span: Span) =>
    fixes.some((other) => buildOf(other) === buildOf(span) && keyOf(other) < keyOf(span));
  return [...spans.filter((span) => !isFix(span)), ...fixes.filter((span) => !isRebuild(span))];
}
