// What the name of a requirements file says about it.

export const CONSTRAINTS_NAME = /constraints?(?:[-_.][^/]{0,80})?\.txt$/i;

export const REQUIREMENTS_NAME = new RegExp(
  String.raw`(?:^|/)(?:requirements[^/]*\.(?:txt|lock)|[^/]*[-_.]requirements\.txt|requirements/(?!readme|licen[cs]e)[^/]*\.txt)$(?<!${CONSTRAINTS_NAME.source})`,
  'i',
);

const DEVELOPMENT_WORD =
  /^(dev|devel|develop|development|(unit|py)?tests?|testing|docs?|documentation|lint|linting|linters?|typing|mypy|flake8|coverage|tox|ci)$/;
const NEUTRAL_WORD =
  /^(requirements?|reqs?|txt|in|lock|pip|frozen|pinned|min|extras?|unit|integration|(py|python)?\d*)$/;

/** Any other word, as in `doc-server-requirements.txt`, may name something that is deployed. */
export function saysDevelopment(path: string): boolean {
  const words = path
    .slice(path.lastIndexOf('/') + 1)
    .toLowerCase()
    .split(/[-_.]/);
  const telling = words.filter((word) => !NEUTRAL_WORD.test(word));
  return telling.length > 0 && telling.every((word) => DEVELOPMENT_WORD.test(word));
}
