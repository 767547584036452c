import type { ComponentChildren } from 'preact';
import { Moment } from './basics.tsx';
import { ONCE } from './check-form.tsx';

interface Props {
  at: string;
  /** What the button costs. */
  cost: string;
  onAgain: () => void;
  children?: ComponentChildren;
}

/** When an answer was given. The time is not relative, since "just now" would stay on a page that is left open. */
export const CheckedAt = ({ at, cost, onAgain, children }: Props) => (
  <div class="spread checked-at" {...ONCE}>
    <p class="muted">
      Checked <Moment time={at} />. {children}
    </p>
    <button type="button" onClick={onAgain}>
      Check again ({cost})
    </button>
  </div>
);
