import { LineCounter } from 'yaml';
import type { ColumnPath } from '../../model/change.js';
import type { Doubt, Place } from '../../model/consumer.js';
import { folded, sameTable, splitParts } from '../../model/names.js';
import type { CodeUse, NamedRead } from '../../model/usage.js';
import { addTo, cached, remembered } from '../../support/maps.js';
import type { ConsumerFile, FileNode } from '../reader.js';
import type { SqlContext } from '../sql/statement.js';
import { splitTableKey, tableKey } from '../sql/table-names.js';
import { listSurest, pickStrongestUse, withDependents } from '../sql/uses.js';
import { OTHER_FIELD, OWN_TABLE } from '../views/definition.js';
import { Flow, type FoundUse } from './flow.js';
import type { DashboardConsumer, Dashboards, Field, Source, SourceUse, Use } from './model.js';
import { DashboardRenamer } from './rename.js';
import type { Written } from './written.js';

const ON_SERVER: Doubt = { reason: 'it lists the column, and its charts are not among these files' };

type UseFinder = (use: Use) => FoundUse | undefined;

/** The consumers that read one of the tables. */
export function dashboardNodes({ consumers, hasCharts }: Dashboards, context: SqlContext): FileNode[] {
  const fields = new Fields(consumers, new Flow(context), hasCharts);
  return consumers.flatMap((consumer): FileNode | [] => {
    const { kind, key, name, file, dashboards, workbook, owners: names = [] } = consumer;
    const reads = fields.listReads(consumer);
    const owners = [{ origin: 'dashboard' as const, names }, ...file.ownership.owners];
    const node = { id: `${kind}.${key}`, kind, name, dashboards, workbook, ...file.ownership, owners };
    return reads.length > 0 ? { ...node, parents: [], usage: { reads } } : [];
  });
}

/** The fields of one tool. Each change is followed through them once, however many consumers ask. */
class Fields {
  /** Every field, with those that are built on it directly. */
  private readonly dependents = new Map<Field, Field[]>();
  /** By table: the fields that use a source over it themselves. */
  private readonly direct = new Map<string, Set<Field>>();
  private readonly tables = new Map<Field, string[]>();
  private readonly followed = new Set<string>();
  private readonly renamers = new Map<string, DashboardRenamer>();
  private readonly finders = new Map<string, UseFinder>();

  constructor(
    consumers: DashboardConsumer[],
    private readonly flow: Flow,
    private readonly hasCharts: boolean,
  ) {
    for (const consumer of consumers) this.dependents.set(consumer, []);
    for (const field of this.dependents.keys()) {
      for (const use of field.uses) {
        if ('field' in use) addTo(this.dependents, use.field, field);
        else for (const table of flow.listTables(use)) this.addDirectUse(table, field, use);
      }
    }
    for (const [table, fields] of this.direct) {
      const reached = new Set(fields);
      for (const field of reached) {
        addTo(this.tables, field, table);
        this.dependents.get(field)?.forEach((next) => reached.add(next));
      }
    }
  }

  listReads(consumer: DashboardConsumer): NamedRead[] {
    return (this.tables.get(consumer) ?? []).map((table) => ({
      target: splitTableKey(table),
      certain: false,
      code: {
        followsModel: this.followed.has(table),
        findUse: (column) => this.findUse(consumer, table, column),
        columnsNamed: () => this.listColumnsNamed(consumer, table),
        rename: (rename) => {
          const create = (): DashboardRenamer => new DashboardRenamer(this.flow, table, rename);
          return remembered(this.renamers, JSON.stringify([table, rename]), create).edit(
            listSourceUses(consumer),
          );
        },
      },
    }));
  }

  private addDirectUse(table: string, field: Field, { source }: SourceUse): void {
    remembered(this.direct, table, () => new Set()).add(field);
    if ('table' in source && source.followsModel) this.followed.add(table);
  }

  private findUse({ uses }: DashboardConsumer, table: string, column?: ColumnPath): CodeUse | undefined {
    const find = remembered(this.finders, JSON.stringify([table, column]), () =>
      this.createFinder(table, column),
    );
    const describe = (use: Use): FoundUse | undefined => {
      const found = find(use);
      const field = 'field' in use && !found?.isOfRows ? use.field.name : undefined;
      return found && { ...found, places: found.at && [{ ...this.findPlace(found.at), field }] };
    };
    const all = uses.filter(isRealUse).map(describe);
    const first = all.find((it) => it?.isOfRows && it.isNamed) ?? all.find((it) => it?.isOfRows);
    const use = pickStrongestUse(all.filter((it) => it === first || !it?.isOfRows));
    // Any other word says more.
    const verbs = use?.usage?.filter((usage) => usage !== 'named');
    if (use) return verbs?.length ? { ...use, usage: verbs } : use;
    const listed = uses.flatMap((it) => ('only' in it && it.only === 'listed' && describe(it)) || []);
    const places = listed[0]?.places;
    return places && (this.hasCharts ? { isOnlyListed: true, places } : { doubt: ON_SERVER, places });
  }

  private createFinder(table: string, column?: ColumnPath): UseFinder {
    const findDirect = this.flow.useFinder(table, column);
    const findOwn = ({ uses }: Field): FoundUse | undefined =>
      listSurest(uses.map((use) => ('source' in use && isRealUse(use) ? findDirect(use) : undefined)))[0];
    const byField = withDependents(this.direct.get(table) ?? [], this.dependents, findOwn);
    return (use) => {
      if ('source' in use) return findDirect(use);
      const found = byField.get(use.field);
      const usage = use.usage && found?.usage && column ? [use.usage] : found?.usage;
      return found && { ...found, usage, at: use.at ?? found.at };
    };
  }

  private listColumnsNamed(consumer: Field, table: string): string[] {
    const uses = listSourceUses(consumer).filter(isRealUse);
    const names = uses.flatMap((use) => {
      if (!this.flow.listTables(use).includes(table)) return [];
      const isOwn = !use.editProblem && isOnlyTable(use.source, table);
      const statements = [
        ...this.flow.readSource(use.source),
        ...(isOwn ? this.flow.readExpression(use) : []),
      ];
      const inSql = statements.flatMap(({ statement, tables }) =>
        tables.flatMap(([each, asWritten]) =>
          [table, OWN_TABLE].includes(each) ? statement.columnsNamed(asWritten) : [],
        ),
      );
      return [...inSql, ...(use.column && isOwn ? [folded(use.column.text)] : [])];
    });
    return [...new Set(names)].filter((name) => name !== OTHER_FIELD);
  }

  private findPlace(written: Written): Place {
    const { file, offset } = written.locate(0);
    return file.findPlace(this.indexLines(file).linePos(offset).line);
  }

  private readonly indexLines = cached(({ text }: ConsumerFile) => {
    const lines = new LineCounter();
    lines.addNewLine(0);
    for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
    return lines;
  });
}

/** Its own, and those of the fields that it is built on. */
function listSourceUses(start: Field): SourceUse[] {
  const fields = new Set([start]);
  for (const { uses } of fields) for (const use of uses) if ('field' in use) fields.add(use.field);
  return [...fields].flatMap(({ uses }) => uses.filter((use) => 'source' in use));
}

/** Whether every column of it is one of that table's. A query or a step may add others. */
function isOnlyTable(source: Source, table: string): boolean {
  if ('table' in source) return sameTable(splitParts(tableKey(source.table.text)), splitParts(table));
  return 'inputs' in source && !source.rename && source.inputs.every((input) => isOnlyTable(input, table));
}

function isRealUse(use: Use): boolean {
  return !('only' in use && use.only);
}
