const MAX_ENTRIES = 50_000;
const MAX_LENGTH = 40;

/** For pure functions of a short text, such as a version. The same few thousand texts recur across all packages and products. */
export function remember<Result extends object | string | null>(
  compute: (text: string) => Result,
): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    let result = results.get(text);
    if (result !== undefined) return result;
    if (results.size === MAX_ENTRIES) results.clear();
    result = compute(text);
    if (text.length <= MAX_LENGTH) results.set(text, result);
    return result;
  };
}
