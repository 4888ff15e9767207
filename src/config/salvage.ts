import type * as z from 'zod';
import { isFields } from '../support/json.js';
import { groupBy } from '../support/maps.js';
import type { KeyPath } from '../support/yaml.js';
import { ofNearestKind } from './problem.js';

/** The valid part of a value: each key or list item that is at fault is left out. Nothing if no part is valid. */
export function validPart(value: unknown, schema: z.ZodType): unknown {
  let kept = value;
  // Leaving one part out can make the part around it invalid.
  while (kept !== undefined) {
    const { error } = schema.safeParse(kept, { reportInput: true });
    if (!error) return kept;
    const faults = error.issues
      .flatMap(ofNearestKind)
      .flatMap((issue) =>
        issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path],
      );
    kept = without(kept, faults);
  }
  return undefined;
}

function without(value: unknown, faults: KeyPath[] = []): unknown {
  if (faults.length === 0) return value;
  if (faults.some((path) => path.length === 0) || !(isFields(value) || Array.isArray(value)))
    return undefined;
  const byKey = groupBy(faults, ([key]) => String(key));
  const lacksRequiredKey = [...byKey.keys()].some((key) => !Object.hasOwn(value, key));
  if (lacksRequiredKey) return undefined;
  const entries = Object.entries(value)
    .map(
      ([key, item]) =>
        [
          key,
          without(
            item,
            byKey.get(key)?.map((path) => path.slice(1)),
          ),
        ] as const,
    )
    .filter(([, item]) => item !== undefined);
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
