import { coalesce } from '@assay/runtime';

/** `coalesce`, with groups of their own for each lane, so that a slow or long lane holds up no other. */
export function inLanes<Input, Output>(...[options, work]: Parameters<typeof coalesce<Input, Output>>) {
  const lanes = new Map<string, { send: (input: Input) => Promise<Output>; calls: number }>();
  return async (name: string, input: Input): Promise<Output> => {
    const lane = lanes.get(name) ?? { send: coalesce(options, work), calls: 0 };
    if (lane.calls++ === 0) lanes.set(name, lane);
    try {
      return await lane.send(input);
    } finally {
      if (--lane.calls === 0) lanes.delete(name);
    }
  };
}
