/** An item with no key is left out. */
export function groupBy<Item>(
  items: Iterable<Item>,
  toKey: (item: Item) => string | undefined,
): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = toKey(item);
    if (key !== undefined) addTo(groups, key, item);
  }
  return groups;
}

export function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

export function remembered<Key, Value>(memory: Map<Key, Value>, key: Key, compute: () => Value): Value {
  const known = memory.get(key);
  if (known !== undefined || memory.has(key)) return known as Value;
  const value = compute();
  memory.set(key, value);
  return value;
}

export function cached<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const memory = new Map<Key, Value>();
  return (key) => remembered(memory, key, () => compute(key));
}

/** Like `cached`, but it remembers only the keys that were used last. */
export function recentlyCached<Key, Value>(compute: (key: Key) => Value, most: number): (key: Key) => Value {
  const memory = new Map<Key, Value>();
  return (key) => {
    const value = memory.has(key) ? (memory.get(key) as Value) : compute(key);
    memory.delete(key);
    memory.set(key, value);
    if (memory.size > most) memory.delete(memory.keys().next().value as Key);
    return value;
  };
}

/** Computes on first use. */
export function once<Value>(compute: () => Value): () => Value {
  let pending: (() => Value) | undefined = compute;
  let value: Value;
  return () => {
    // Letting go of the function frees all that it could see.
    if (pending) [value, pending] = [pending(), undefined];
    return value;
  };
}

/** A map in which `constructor` finds nothing. */
export function toMap<T>(entries: Record<string, T>): Map<string, T> {
  return new Map(Object.entries(entries));
}

export function wordSet(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}
