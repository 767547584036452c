const round = (value: number) =>
  value.toLocaleString('en', value >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

type Goal = ['>=' | '<=', number];

/** Prints each figure as it is measured, and remembers the targets that were missed. */
export function scoreboard() {
  const missed: string[] = [];

  function print(what: string, text: string, value: number, goal?: Goal): void {
    const met = !goal || (goal[0] === '>=' ? value >= goal[1] : value <= goal[1]);
    if (!met) missed.push(what);
    console.log(`${what.padEnd(48)} ${text}${goal ? `  [${met ? 'met' : 'MISSED'}: ${goal.join(' ')}]` : ''}`);
  }

  return {
    missed,
    figure: (what: string, value: number, unit: string, goal?: Goal) =>
      print(what, `${round(value)} ${unit}`, value, goal),
    ratio: (what: string, ours: number, baseline: number, unit: string, goal?: Goal) =>
      print(
        what,
        `${round(ours)} against ${round(baseline)} ${unit}: ${round(ours / baseline)} times`,
        ours / baseline,
        goal,
      ),
    list: (what: string, values: [string, number][], unit: string) =>
      print(what, `${values.map(([name, value]) => `${name} ${round(value)}`).join(', ')} ${unit}`, 0),
  };
}

export type Scoreboard = ReturnType<typeof scoreboard>;
