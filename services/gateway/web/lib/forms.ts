type Submitted = (field: (name: string) => string, form: HTMLFormElement) => void;

/** A submit handler that keeps the page, and reads fields by name. */
export const onSubmit = (handle: Submitted) => (event: Event) => {
  event.preventDefault();
  const form = event.currentTarget as HTMLFormElement;
  const data = new FormData(form);
  handle((name) => (data.get(name) as string | null) ?? '', form);
};

/** For fields that hold names and addresses, which a browser must not correct. */
export const VERBATIM = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;
