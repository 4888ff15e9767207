export function grouped<T>(items: Iterable<T>, keyOf: (item: T) => string | undefined): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function remembered<Key, Value>(memory: Map<Key, Value>, key: Key, find: () => Value): Value {
  if (!memory.has(key)) memory.set(key, find());
  return memory.get(key) as Value;
}

/** Computes on first use. */
export function once<Value>(compute: () => Value): () => Value {
  const memory = new Map<undefined, Value>();
  return () => remembered(memory, undefined, compute);
}
