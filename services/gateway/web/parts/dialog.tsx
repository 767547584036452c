import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { onSubmit } from '../lib/forms.ts';
import { useAction } from '../lib/hooks.ts';
import { Failure } from './basics.tsx';

interface Props {
  title: string;
  /** What the dialog asks for. Without it, the dialog only shows something. */
  action?: { label: string; dangerous?: boolean; run: (field: (name: string) => string) => Promise<unknown> };
  onClose: () => void;
  children: ComponentChildren;
}

/** The browser's own modal, which holds the focus, closes on Escape and gives the focus back. */
export function Dialog({ title, action, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const { run, busy, error } = useAction();
  const close = () => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  return (
    <dialog ref={dialog} class={action ? undefined : 'wide'} aria-labelledby={titleId} onClose={onClose}>
      <form class="stack" onSubmit={onSubmit((field) => action && run(() => action.run(field).then(close)))}>
        <div class="spread">
          <h2 id={titleId}>{title}</h2>
          {!action && (
            <button type="button" onClick={close}>
              Close
            </button>
          )}
        </div>
        {children}
        <Failure error={error} />
        {action && (
          <div class="buttons">
            <button type="button" onClick={close}>
              Cancel
            </button>
            <button class={action.dangerous ? 'danger' : 'primary'} aria-busy={busy}>
              {action.label}
            </button>
          </div>
        )}
      </form>
    </dialog>
  );
}
