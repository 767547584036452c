import { ECOSYSTEM_TITLES } from '@assay/api';
import { onSubmit, VERBATIM } from '../lib/forms.ts';
import { isPurl, needsVersion, type Fields } from '../lib/question.ts';

interface Props {
  fields: Fields;
  onChange: (changed: Partial<Fields>) => void;
  onCheck: () => void;
}

/** An answer can come between the two clicks of a double click, or while Enter is held. Neither asks again. */
export const ONCE = {
  onClickCapture(event: MouseEvent) {
    if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  onKeyDown: (event: KeyboardEvent) => void (event.key === 'Enter' && event.repeat && event.preventDefault()),
};

export function CheckForm({ fields: { name, version, ecosystem }, onChange, onCheck }: Props) {
  return (
    <form class="fields" onSubmit={onSubmit(onCheck)} {...ONCE}>
      <label class="grow">
        Package or product
        <input
          value={name}
          onInput={(event) => onChange({ name: event.currentTarget.value })}
          placeholder="log4j, or a package URL"
          required
          pattern=".*\S.*"
          {...VERBATIM}
        />
      </label>
      <label>
        Version
        <input
          value={version}
          onInput={(event) => onChange({ version: event.currentTarget.value })}
          placeholder={needsVersion(name) ? '2.14.1' : 'As in the URL'}
          required={needsVersion(name)}
          pattern={needsVersion(name) ? '.*\\S.*' : undefined}
          {...VERBATIM}
        />
      </label>
      <label>
        Registry
        <select
          disabled={isPurl(name)}
          value={ecosystem}
          onChange={(event) => onChange({ ecosystem: event.currentTarget.value })}
        >
          <option value="">Any</option>
          {Object.entries(ECOSYSTEM_TITLES).map(([value, title]) => (
            <option value={value}>{title}</option>
          ))}
        </select>
      </label>
      <button class="primary">Check</button>
    </form>
  );
}
