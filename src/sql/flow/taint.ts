import type { ColumnPath } from '../../model/change.js';

/** Which parts of a value depend on the column that is asked about. Undefined where none does. */
export type Taint = Tainted | undefined;

export interface Tainted {
  /** The empty path is the whole value. */
  paths: ColumnPath[];
  /** Why it only may depend on it, as a phrase. */
  doubt?: string;
}

// Past these a value is taken to depend on the column as a whole, so that no query grows without end.
const MOST_PATHS = 256;
const DEEPEST_PATH = 12;

export function isWhole(taint: Taint): boolean {
  return taint?.paths[0]?.length === 0;
}

export function whole(taint: Taint): Taint {
  return !taint || isWhole(taint) ? taint : { paths: [[]], doubt: taint.doubt };
}

export function merge(a: Taint, b: Taint): Taint {
  if (!a || !b || a === b) return a ?? b;
  const doubt = a.doubt && b.doubt;
  if (isWhole(a) || isWhole(b)) return { paths: [[]], doubt };
  const paths = new Map([...a.paths, ...b.paths].map((path) => [path.join('\0'), path]));
  return { paths: paths.size > MOST_PATHS ? [[]] : [...paths.values()], doubt };
}

export function mergeAll(taints: Taint[]): Taint {
  return taints.reduce(merge, undefined);
}

function withPaths(taint: Tainted, paths: ColumnPath[]): Taint {
  if (paths.length === 0) return undefined;
  return { paths: paths.some((path) => path.length === 0) ? [[]] : paths, doubt: taint.doubt };
}

export function field(taint: Taint, name: string): Taint {
  if (!taint || isWhole(taint)) return taint;
  const paths = taint.paths.filter((path) => path[0] === name).map((path) => path.slice(1));
  return withPaths(taint, paths);
}

/** A struct that holds the value under this name. */
export function nest(name: string, taint: Taint): Taint {
  return taint && { ...taint, paths: taint.paths.map((path) => [name, ...path].slice(0, DEEPEST_PATH)) };
}

export function keepFields(taint: Taint, keeps: (name: string) => boolean): Taint {
  if (!taint || isWhole(taint)) return taint;
  const paths = taint.paths.filter(([name = '']) => keeps(name));
  return withPaths(taint, paths);
}
