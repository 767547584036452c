import { count, counted, shortDate, sum } from '../lib/format.ts';

export interface Series {
  name: string;
  /** One figure for each day. */
  calls: number[];
}

/** The lowest round, even figure at or above `value`, so that the middle line is at a whole number. */
function axisTop(value: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return ([2, 4, 6, 8].find((step) => step * magnitude >= value) ?? 10) * magnitude;
}

/** Stacked bars. They stretch to any width, so the labels are HTML and keep their size. */
export function Chart({ days, series }: { days: string[]; series: Series[] }) {
  const upTo = (layers: number, day: number) => sum(series.slice(0, layers).map(({ calls }) => calls[day] ?? 0));
  const totals = days.map((_, day) => upTo(series.length, day));
  const top = axisTop(Math.max(...totals));
  const scaled = (calls: number) => (calls / top) * 100;
  const ticks = [days[0], days[Math.floor(days.length / 2)], days.at(-1)];

  return (
    <figure class="chart">
      <div class="y-axis" aria-hidden="true">
        {[top, top / 2, 0].map((figure) => (
          <span>{count(figure)}</span>
        ))}
      </div>
      <svg
        viewBox={`0 0 ${days.length} 100`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${counted(sum(totals), 'call')} in ${days.length} days, at most ${count(Math.max(...totals))} a day`}
      >
        {[0, 50, 100].map((y) => (
          <line x1={0} x2={days.length} y1={y} y2={y} />
        ))}
        {series.map(({ name, calls }, layer) =>
          calls.map(
            (figure, day) =>
              figure > 0 && (
                <rect
                  class={`series-${layer}`}
                  x={day + 0.15}
                  width={0.7}
                  y={100 - scaled(upTo(layer + 1, day))}
                  height={scaled(figure)}
                >
                  <title>{`${shortDate(days[day] ?? '')}, ${name}: ${counted(figure, 'call')}`}</title>
                </rect>
              ),
          ),
        )}
      </svg>
      <div class="x-axis" aria-hidden="true">
        {ticks.map((day) => (
          <span>{day && shortDate(day)}</span>
        ))}
      </div>
      <figcaption>
        {series.map(({ name }, layer) => (
          <span>
            <i class={`series-${layer}`} />
            {name}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
