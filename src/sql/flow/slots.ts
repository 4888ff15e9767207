import { type Taint, field, isWhole, keepFields, merge, mergeAll, nest, whole } from './taint.js';
import type { Trace } from './trace.js';

/** One column, or a gap: any number of columns that are not known. A gap's taint is that of a struct of them. */
export interface Slot {
  name?: string;
  /** What it hides: a table's columns, or the fields of a value. */
  gap?: 'columns' | 'fields';
  taint?: Taint;
  /** The asked column itself, which only `*` has carried here. */
  isAsked?: boolean;
}

export interface Relation {
  slots: Slot[];
  /** What decides which rows there are. */
  rows?: Taint;
  /** What decides their order. */
  order?: Taint;
}

export interface Found {
  taint: Taint;
  /** `maybe`: an unknown table may have it. */
  exists: 'yes' | 'maybe' | 'no';
}

export const UNKNOWN_POSITION = 'it reads columns by position from a table whose columns are not known';

const indexes = new WeakMap<Slot[], Map<string | undefined, Slot[]>>();

function slotsNamed(slots: Slot[], name: string | undefined): Slot[] {
  if (slots.length < 16) return slots.filter((slot) => slot.name === name);
  let index = indexes.get(slots);
  if (!index) {
    indexes.set(slots, (index = new Map<string | undefined, Slot[]>()));
    for (const slot of slots) index.set(slot.name, [...(index.get(slot.name) ?? []), slot]);
  }
  return index.get(name) ?? [];
}

export function find(slots: Slot[], name: string, trace: Trace): Found {
  const named = slotsNamed(slots, name);
  let sure = anyOf(named);
  let unsure: Taint;
  let isOpen = false;
  for (const slot of slotsNamed(slots, undefined)) {
    isOpen ||= slot.gap === 'columns';
    if (slot.gap && !isWhole(slot.taint)) sure = merge(sure, field(slot.taint, name));
    else unsure = merge(unsure, slot.taint);
  }
  if (named.length > 0 || (sure && !sure.doubt)) return { taint: sure, exists: 'yes' };
  const taint = merge(sure, trace.doubted(whole(unsure), 'it reads columns whose names are not known'));
  return { taint, exists: isOpen ? 'maybe' : 'no' };
}

export function anyOf(slots: Slot[]): Taint {
  return mergeAll(slots.map((slot) => slot.taint));
}

/** The taint of a whole row, as a struct. */
export function rowOf(slots: Slot[]): Taint {
  return mergeAll(
    slots.map(({ name, gap, taint }) =>
      gap ? taint : name === undefined ? whole(taint) : nest(name, taint),
    ),
  );
}

export function hasGap(slots: Slot[]): boolean {
  return slots.some((slot) => slot.gap);
}

/** The same columns, in an order that is not known. */
export function shuffled(slots: Slot[]): Slot[] {
  return [{ gap: 'columns', taint: rowOf(slots) }];
}

export function without(slots: Slot[], names: string[]): Slot[] {
  if (names.length === 0) return slots;
  const dropped = new Set(names);
  return slots.flatMap((slot) => {
    if (slot.gap) return { gap: slot.gap, taint: keepFields(slot.taint, (name) => !dropped.has(name)) };
    return slot.name !== undefined && dropped.has(slot.name) ? [] : slot;
  });
}

export function atPosition(slots: Slot[], index: number, trace: Trace): Taint {
  const upTo = slots.slice(0, index + 1);
  // Without the asked column, those after it move up.
  const shift = anyOf(upTo.filter((slot) => slot.isAsked));
  const gap = upTo.findIndex((slot) => slot.gap);
  return merge(
    shift,
    gap < 0 ? slots[index]?.taint : trace.doubted(whole(anyOf(slots.slice(gap))), UNKNOWN_POSITION),
  );
}

/** Applies the column list of `t (a, b)`. */
export function renamed(relation: Relation, names: string[], trace: Trace): Relation {
  if (names.length === 0) return relation;
  const { slots } = relation;
  const first = slots.slice(0, names.length);
  const gap = first.findIndex((slot) => slot.gap);
  const heads = names.map((name, index) => ({ name, taint: atPosition(slots, index, trace) }));
  const [next, ...rest] = gap < 0 ? slots.slice(names.length) : shuffled(slots.slice(gap));
  // Without the asked column the list takes one column more, or is too long for what is left.
  const shift = merge(
    anyOf(first.filter((slot) => slot.isAsked)),
    gap < 0 ? undefined : anyOf(heads.slice(gap)),
  );
  if (shift && next && !next.gap)
    return { ...relation, slots: [...heads, { ...next, taint: shift }, ...rest] };
  const rows = merge(relation.rows, trace.use(shift, 'named'));
  return { ...relation, slots: next ? [...heads, next, ...rest] : heads, rows };
}
