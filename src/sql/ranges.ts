import { partsWithin } from './plan/parts.js';
import type { Expression } from './plan/plan.js';

/** Something in FROM that has a name. */
export interface NamedRange<Column> {
  name: string;
  /** The database and schema that may stand before the name. */
  qualifiers: string[];
  columns: Column[];
}

/** The tables that the start of a name stands for, and how many of its parts that takes. */
export function findRanges<Column>(
  parts: string[],
  scope: { ranges: NamedRange<Column>[] },
): { columns: Column[]; length: number } | undefined {
  for (let length = Math.min(parts.length, 3); length > 0; length--) {
    const ranges = scope.ranges.filter(
      ({ name, qualifiers }) =>
        name === parts[length - 1] && (length === 1 || qualifiers.includes(parts[length - 2] ?? '')),
    );
    const [only] = ranges;
    if (only)
      return {
        columns: ranges.length === 1 ? only.columns : ranges.flatMap((range) => range.columns),
        length,
      };
  }
  return undefined;
}

/** The input's columns that these expressions use up. */
export function namesIn(expressions: Expression[], scope: { ranges: NamedRange<unknown>[] }): string[] {
  return partsWithin(expressions).flatMap((part) => {
    if (part.kind !== 'name') return [];
    const isColumn =
      part.parts.length === 1 || findRanges(part.parts, scope)?.length === part.parts.length - 1;
    return isColumn ? part.parts.slice(-1) : [];
  });
}
