import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useFocus } from '../lib/hooks.ts';

export function Copyable({ text, label }: { text: string; label: string }) {
  const code = useRef<HTMLElement>(null);
  const [outcome, setOutcome] = useState('Copy');

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied');
    } catch {
      // Browsers keep the clipboard from pages that are not on HTTPS or loopback.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setOutcome('Selected');
    }
  }

  return (
    <div class="copyable" role="group" aria-label={label}>
      <code ref={code}>{text}</code>
      <button type="button" aria-live="polite" onClick={() => void copy()}>
        {outcome}
      </button>
    </div>
  );
}

/** For a secret that can never be read again. */
export function ShownOnce({
  title,
  onDone,
  children,
}: {
  title: string;
  onDone: () => void;
  children: ComponentChildren;
}) {
  const heading = useFocus<HTMLHeadingElement>();
  return (
    <section class="card accent good" aria-label={title}>
      <h2 ref={heading} tabIndex={-1}>
        {title}
      </h2>
      <p>Copy it now. It is shown only this once.</p>
      {children}
      <button onClick={onDone}>I have saved it</button>
    </section>
  );
}
