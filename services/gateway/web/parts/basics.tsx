import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { isOutage } from '../lib/api.ts';
import { capitalized, dateAndTime, relative } from '../lib/format.ts';
import { useFocus, useRefresh, type Resource } from '../lib/hooks.ts';

export type Tone = 'bad' | 'warn' | 'good' | 'plain';
type Parent = { children: ComponentChildren };

/** Names the page and takes the focus, so that a screen reader announces the move. */
export function PageTitle({ title, children }: { title: string; children?: ComponentChildren }) {
  const heading = useFocus<HTMLHeadingElement>();
  useEffect(() => void (document.title = `${title} · Assay`), [title]);
  return (
    <div class="page-title">
      <h1 ref={heading} tabIndex={-1}>
        {title}
      </h1>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}

export const Badge = ({ tone, children }: { tone: Tone } & Parent) => <span class={`badge ${tone}`}>{children}</span>;

export const Notice = ({ tone, children }: { tone: Tone } & Parent) => (
  <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
    {children}
  </div>
);

export const Failure = ({ error }: { error: Error | undefined }) =>
  error ? <Notice tone="bad">{capitalized(error.message.replace(/^url\b/, 'URL'))}</Notice> : null;

export const Empty = ({ children }: Parent) => <p class="empty">{children}</p>;

export const Stat = ({ label, children }: { label: string } & Parent) => (
  <div>
    <dt>{label}</dt>
    <dd>{children}</dd>
  </div>
);

export const When = ({ time }: { time: string | null }) =>
  time ? (
    <time dateTime={time} title={new Date(time).toUTCString()}>
      {relative(time)}
    </time>
  ) : (
    <span class="muted">Never</span>
  );

/** For a time that is compared with others, as in an incident. */
export const Moment = ({ time }: { time: string }) => (
  <time dateTime={time} title={new Date(time).toUTCString()}>
    {dateAndTime(time)}
  </time>
);

export const SampleNotice = () => (
  <Notice tone="warn">
    <strong>This is the starter sample.</strong> It holds a few dozen well-known CVEs and incidents, so “nothing found”
    does not mean safe. For the full data, start Assay with <code>--live</code> or <code>--feeds DIR</code>.
  </Notice>
);

export function Loaded<Value>({
  from,
  children,
}: {
  from: Resource<Value>;
  children: (value: Value) => ComponentChildren;
}) {
  useRefresh(from, isOutage(from.error) ? undefined : 'never');
  return (
    <>
      {from.error && (
        <Notice tone="bad">
          <div class="spread">
            {from.error.message}
            <button type="button" onClick={from.reload}>
              Try again
            </button>
          </div>
        </Notice>
      )}
      {from.value !== undefined && children(from.value)}
      {from.value === undefined && !from.error && (
        <p class="empty" role="status">
          Loading…
        </p>
      )}
    </>
  );
}
