/** Counts checks by the second. */
export function rateMeter() {
  let [second, current, previous] = [0, 0, 0];

  function add(count: number): void {
    const now = Math.floor(Date.now() / 1000);
    if (now !== second) [second, current, previous] = [now, 0, now === second + 1 ? current : 0];
    current += count;
  }

  return {
    add,
    /** In this second so far, or in the one before if that had more. */
    perSecond: (): number => {
      add(0);
      return Math.max(current, previous);
    },
  };
}
