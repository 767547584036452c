/** A value that outlasts a reload of this tab. Where the browser refuses storage, it lasts as long as the page. */
export function tabValue<Value>(name: string) {
  const key = `assay:${name}`;
  let unstored: Value | undefined;
  return {
    read(): Value | undefined {
      try {
        return unstored ?? (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Value | null) ?? undefined;
      } catch {
        return undefined;
      }
    },
    write(value: Value | undefined): void {
      unstored = undefined;
      try {
        if (value === undefined) sessionStorage.removeItem(key);
        else sessionStorage.setItem(key, JSON.stringify(value));
      } catch {
        unstored = value;
      }
    },
  };
}
