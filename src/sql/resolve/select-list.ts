import { escapeRegExp } from '../../model/names.js';
import { flatMap } from '../../support/lists.js';
import { groupBy, remembered } from '../../support/maps.js';
import { operandsIn, partsWithin } from '../plan/parts.js';
import type { Expression, Item, Key, Select } from '../plan/plan.js';
import { UNKNOWN_ALIAS, UNKNOWN_NAME } from '../query.js';
import {
  columnsCalled,
  isKnown,
  unknownColumns,
  valueAt,
  wholeValue,
  type ResolvedColumn,
} from './columns.js';
import { isAggregated, resolveValue, resolveValues } from './expression.js';
import { findValue, resolveName, type NameScope } from './names.js';
import { Resolution } from './run.js';
import { resolveStar } from './star.js';
import { identify, tagged, type ResolvedValue } from './value.js';

/** The items of one SELECT. Each is resolved when first needed, since GROUP BY and WHERE may name them. */
export class SelectList {
  private readonly resolved = new Map<Item, ResolvedColumn[]>();
  private readonly aliases: Map<string, Item[]>;
  private readonly stars: Item[];
  /** Only a run of dbt knows these items' names, so a name may mean one of them. */
  private readonly unknownAliases: Item[];
  private readonly aggregated = new Map<Item, boolean>();

  constructor(
    private readonly items: Item[],
    private readonly input: NameScope,
    private readonly run: Resolution,
  ) {
    this.stars = items.filter(({ expression }) => expression.kind === 'star');
    this.unknownAliases = items.filter(({ name = '' }) => UNKNOWN_ALIAS.test(name));
    // A column that keeps its name is no alias.
    this.aliases = groupBy(items, ({ name, expression }) =>
      expression.kind === 'name' && expression.parts.join() === name ? undefined : name,
    );
  }

  columns(): ResolvedColumn[] {
    return flatMap(this.items, (item) => this.resolve(item));
  }

  /** `before` is the item that asks, which sees only those before it unless the warehouse lets it see all. */
  alias(name: string, before?: Item): ResolvedValue | undefined {
    if (!this.mayBeAlias(name)) return undefined;
    const seesAll = !before || this.input.aliasesMayWin;
    const isSeen = (item: Item): boolean => seesAll || this.items.indexOf(item) < this.items.indexOf(before);
    const named = (this.aliases.get(name) ?? []).filter(isSeen);
    const unknown = this.unknownAliases.filter(
      (item) => isSeen(item) && namePattern(item.name ?? '').test(name),
    );
    const replacing = this.stars.filter(
      ({ expression: star }) =>
        star.kind === 'star' &&
        star !== before?.expression &&
        [...star.replace.map(([to]) => to), ...star.rename.map(([, to]) => to)].includes(name),
    );
    const columnsOf = (items: Item[]): ResolvedColumn[] => flatMap(items, (item) => this.resolve(item));
    const known = columnsOf([...named, ...replacing]).filter(isKnown);
    return findValue([...known, ...columnsOf(unknown)], name, this.run);
  }

  /** A key of GROUP BY, ORDER BY or DISTINCT ON. */
  keyValue(key: Key, scope: NameScope, outputsWin: boolean): ResolvedValue {
    if (typeof key === 'number') {
      const leading = this.items.slice(0, key + 1);
      const item = leading.some(({ expression, spreads }) => spreads || expression.kind === 'star')
        ? undefined
        : leading[key];
      return item
        ? valueAt(this.resolve(item), 0, this.run)
        : valueAt(
            leading.flatMap((each) => this.resolve(each)),
            key,
            this.run,
          );
    }
    const output =
      outputsWin && key.kind === 'name' && key.parts.length === 1
        ? this.alias(key.parts[0] ?? '')
        : undefined;
    return output ?? resolveValue(key, scope, this.run);
  }

  hasAggregate({ qualify, sort }: Select): boolean {
    const late = [...qualify, ...(sort.keys === 'all' ? [] : sort.keys)];
    return (
      this.items.some((item) => this.isAggregated(item)) ||
      late.some((key) => typeof key !== 'number' && isAggregated(key, () => false))
    );
  }

  /** The keys of GROUP BY ALL. A column beside an aggregate or under a window may be one too. */
  ungrouped(): ResolvedValue[] {
    return this.items.flatMap((item) => {
      const { expression } = item;
      const hasWindow = partsWithin([expression]).some(
        (part) => part.kind === 'call' && part.name === 'over',
      );
      if (hasWindow || this.isAggregated(item))
        return this.looseColumns(expression).map((value) => tagged('loose', value));
      if (!this.resolve(item).every(isKnown)) this.run.needColumns();
      return expression.kind === 'literal' ? [] : this.resolve(item).map(wholeValue);
    });
  }

  /** The calls that make rows of their own. */
  generators(): ResolvedValue[] {
    const calls = partsWithin(this.items.map(({ expression }) => expression)).filter(
      (part) => part.kind === 'call' && part.role === 'generator',
    );
    return resolveValues(calls, { ...this.input, aliases: (name) => this.alias(name) }, this.run);
  }

  /** A quick test that rules most names out. */
  private mayBeAlias(name: string): boolean {
    return this.aliases.has(name) || this.unknownAliases.length + this.stars.length > 0;
  }

  private looseColumns(expression: Expression): ResolvedValue[] {
    if (expression.kind === 'name') return [resolveName(expression.parts, this.input, this.run)];
    const isAggregate = expression.kind === 'call' && expression.role !== undefined;
    return isAggregate ? [] : operandsIn(expression).flatMap((operand) => this.looseColumns(operand));
  }

  private isAggregated(item: Item): boolean {
    return remembered(this.aggregated, item, () => {
      this.aggregated.set(item, false);
      const isAggregatedAlias = (name: string): boolean =>
        this.run.warehouse.dialect.aliasesReach !== 'nowhere' &&
        columnsCalled(this.input.columns, name).known.length === 0 &&
        (this.aliases.get(name) ?? []).some(
          (other) => this.items.indexOf(other) < this.items.indexOf(item) && this.isAggregated(other),
        );
      return isAggregated(item.expression, isAggregatedAlias);
    });
  }

  private resolve(item: Item): ResolvedColumn[] {
    return remembered(this.resolved, item, () => {
      // What an item sees of itself.
      this.resolved.set(item, []);
      const { expression, name, written, spreads } = item;
      const seesAliases =
        this.run.warehouse.dialect.aliasesReach !== 'nowhere' &&
        (expression.kind !== 'name' || expression.parts.some((part) => this.mayBeAlias(part)));
      const scope: NameScope = seesAliases
        ? { ...this.input, aliases: (alias) => this.alias(alias, item) }
        : this.input;
      if (expression.kind === 'star' && !spreads) return resolveStar(expression, scope, this.run);
      const value = resolveValue(expression, scope, this.run);
      if (spreads) return [unknownColumns(identify('spread', value.id, name))];
      return [
        name?.includes(UNKNOWN_NAME)
          ? { ...unknownColumns(identify('unknown name', value.id, name)), pattern: namePattern(name) }
          : { name, written, value },
      ];
    });
  }
}

function namePattern(name: string): RegExp {
  return new RegExp(
    `^${name
      .split(UNKNOWN_ALIAS)
      .flatMap((part) => part.split(UNKNOWN_NAME))
      .map(escapeRegExp)
      .join('.*')}$`,
  );
}
