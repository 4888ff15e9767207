import { quote, type Side } from '../../model/change.js';
import type { Failure, FailurePlace } from '../../model/failure.js';
import { displayName } from '../../model/project.js';
import { quoteAll } from '../../model/text.js';
import { findRoot } from '../../sql/bind/values.js';
import { isTypedAlike } from '../../sql/outputs.js';
import type { ColumnLookup } from '../../sql/query.js';
import { addTo, cached, once } from '../../support/maps.js';
import { ModelAnalyzer } from '../analyzer/analyzer.js';
import { declaredList, isContracted } from '../analyzer/listed.js';
import { locator } from '../pairing/locate.js';
import { childrenById, lookAhead, parentsFirst } from '../pairing/order.js';
import type { ProjectPair } from '../pairing/projects.js';
import type { SqlPair } from '../pairing/sql-pair.js';
import { isEphemeral, type DbtNode, type DbtQuery } from '../project.js';
import { findCause } from './cause.js';
import { checkCode, mistakeKey, readPast, withOwnTable, type Past, type PlacedMistake } from './code.js';
import { checkContract } from './contract.js';
import type { TableMistake } from './named-columns.js';
import { Places } from './places.js';
import { checkTest, listReachedQueries } from './queries.js';
import { checkSettings, hasOtherSettings } from './settings.js';

/** A failure, before the config gives it a severity. */
export type FoundFailure = Omit<Failure, 'severity'>;

type Check = (node: DbtNode, analyzer: ModelAnalyzer) => TableMistake[];

/**
 * What would stop a build of the head, and would not stop one of the base. Only what the pull request reaches is read.
 * `visit` is told of each node that it may reach, while that node's query is at hand.
 */
export function findNewFailures(
  projects: ProjectPair,
  visit?: (node: DbtNode) => void,
): { failures: FoundFailure[]; notes: string[] } {
  const { sql } = projects;
  sql.readsWhole = true;
  const prove = prover();
  const { nodes } = sql.head.project;
  const places = new Places(sql.head.project);
  const queries = once(() => listReachedQueries(sql));
  function* listReached(): Generator<DbtNode> {
    for (const node of [...sql.places().keys()].flatMap((id) => nodes.get(id) ?? [])) {
      visit?.(node);
      if (sql.touched(node.id)) yield node;
    }
    yield* [...nodes.values()].filter((node) => !sql.touched(node.id) && hasOtherSettings(node, sql));
    yield* queries().filter(({ role }) => role === 'test');
  }
  const failures = collect(listReached(), sql.head, (node) => {
    const before = isQuery(node) ? sql.base.project.queries?.get(node.id) : sql.findPredecessor(node);
    const checksType = typeFilter(node, before, sql);
    const past = readPast(node, before, sql);
    const check =
      (side: Side): Check =>
      (each, analyzer) => {
        const listColumns = side === 'head' ? withAbsentColumns(each, analyzer, sql) : undefined;
        return checkNode(each, analyzer, checksType, listColumns, past);
      };
    const found = prove(node, sql.head, check('head'));
    const known = new Set(found.length > 0 && before ? check('base')(before, sql.base).map(mistakeKey) : []);
    return found.map((mistake) => ({
      mistake,
      failure: known.has(mistakeKey(mistake)) ? undefined : explain(node, locate(mistake, places), projects),
    }));
  });
  const notes = queries().flatMap((query) =>
    query.role === 'test' ? [] : noteLostColumns(query, prove(query, sql.head, checkCode), sql),
  );
  return { failures, notes };
}

/** An analysis or a disabled model fails no build, but will fail for whoever runs it next. */
function noteLostColumns(query: DbtQuery, mistakes: PlacedMistake[], sql: SqlPair): string[] {
  const lost = mistakes.flatMap((mistake) =>
    mistake.kind === 'unknown-column' ? (findCause(query, mistake, sql)?.cause?.field ?? []) : [],
  );
  if (lost.length === 0 || query.file === undefined) return [];
  const what = `The ${query.role === 'analysis' ? 'analysis' : 'disabled model'} ${quote(displayName(query))}`;
  return [
    `${what} (${quote(query.file)}) still names ${quoteAll(lost)}, which this pull request takes away. dbt does not build it, so it holds nothing.`,
  ];
}

/** All that would stop a build of one project. `visit` is told of each node while its query is at hand. */
export function findAllFailures(analyzer: ModelAnalyzer, visit?: (node: DbtNode) => unknown): FoundFailure[] {
  const { nodes } = analyzer.project;
  const children = childrenById(nodes.values());
  const prove = prover();
  const tests = analyzer.project.queries?.all().filter(({ role }) => role === 'test') ?? [];
  const ordered = [...parentsFirst([...nodes.values()], ({ id }) => children.get(id) ?? []), ...tests];
  const anticipateFrom = lookAhead(ordered, (next) => {
    if (next.code) analyzer.anticipate(next);
    return next.code !== undefined;
  });
  let position = 0;
  const places = new Places(analyzer.project);
  return collect(ordered, analyzer, (node) => {
    anticipateFrom((position = ordered.indexOf(node, position)));
    if (!isQuery(node)) visit?.(node);
    const found = prove(node, analyzer, (each, side) => checkNode(each, side, () => true));
    return found.map((mistake) => ({ mistake, failure: describe(node, locate(mistake, places)) }));
  });
}

function checkNode(
  node: DbtNode,
  analyzer: ModelAnalyzer,
  checksType: (column: string) => boolean,
  listColumns?: ColumnLookup,
  past?: Past,
): TableMistake[] {
  const inCode = checkCode(node, analyzer, listColumns, past);
  if (isQuery(node)) return checkTest(node, analyzer, inCode);
  const own = inCode.length > 0 ? inCode : checkContract(node, analyzer, checksType);
  // A setting is right if it names what the SQL has mistyped.
  const meant = new Set(own.map(({ nearest }) => nearest?.toLowerCase()));
  return [...own, ...checkSettings(node, analyzer).filter(({ column }) => !meant.has(column))];
}

function isQuery(node: DbtNode): node is DbtQuery {
  return 'role' in node;
}

function locate(mistake: TableMistake, places: Places): TableMistake {
  return { ...mistake, places: mistake.locate?.(places) ?? mistake.places };
}

/** Keeps only the mistakes that stand without a catalog, or anything else that may be out of date. */
function prover(): (node: DbtNode, analyzer: ModelAnalyzer, check: Check) => TableMistake[] {
  const strict = cached(
    (earlier: ModelAnalyzer) =>
      new ModelAnalyzer(earlier.project, earlier.parser, { earlier, isStrict: true }),
  );
  return (node, analyzer, check) => (check(node, analyzer).length > 0 ? check(node, strict(analyzer)) : []);
}

/** Takes nodes parents first, and leaves out what follows from a mistake above. */
function collect(
  nodes: Iterable<DbtNode>,
  { project }: ModelAnalyzer,
  check: (node: DbtNode) => { mistake: PlacedMistake; failure?: FoundFailure }[],
): FoundFailure[] {
  /** By node: the names that it or a model above has mistyped, and those that were meant. */
  const mistyped = new Map<string, Set<string>>();
  const isRead = ({ id }: DbtNode): boolean =>
    [...project.nodes.values()].some(({ parents }) => parents.includes(id));
  const failures: FoundFailure[] = [];
  for (const node of nodes) {
    const names = new Set(node.parents.flatMap((id) => [...(mistyped.get(id) ?? [])]));
    const found =
      node.code || isQuery(node)
        ? check(node).filter(
            ({ mistake }) =>
              !names.has(mistake.column ?? mistake.subject) || mistake.kind === 'ambiguous-column',
          )
        : [];
    for (const { mistake, failure } of found)
      if (mistake.nearest && !failure?.cause) names.add(mistake.nearest.toLowerCase());
    mistyped.set(node.id, names);
    // An ephemeral model is run only as part of another.
    if (found.length > 0 && (!isEphemeral(node) || isRead(node)))
      failures.push(...found.flatMap(({ failure }) => failure ?? []));
  }
  return failures;
}

function describe(
  { id }: DbtNode,
  { kind, message, nearest, elsewhere, places }: PlacedMistake,
  hint?: string,
): FoundFailure {
  const [location, ...others] = places;
  const meant = nearest ?? elsewhere;
  const added = hint ?? (meant && `Did you mean ${quote(meant)}?`);
  return {
    node: id,
    kind,
    message: added ? `${message} ${added}` : message,
    location,
    otherLocations: others.length > 0 ? others : undefined,
  };
}

function explain(node: DbtNode, mistake: TableMistake, projects: ProjectPair): FoundFailure {
  // A snapshot's own columns are not known to its consumers, so the search goes on above it.
  const parents = [
    ...(mistake.table ? [mistake.table] : []),
    ...(!mistake.table || node.kind === 'snapshot' ? node.parents : []),
  ];
  const { cause, hint } = findCause({ ...node, parents }, mistake, projects.sql) ?? {};
  const inYaml = (): FailurePlace[] => {
    const { file, line } = locator(undefined, node, projects)({ column: mistake.column }) ?? {};
    const lineText =
      file && line ? projects.head.project.readFile?.(file)?.split(/\r\n?|\n/)[line - 1] : undefined;
    return file === undefined ? [] : [{ file, line, lineText }];
  };
  return {
    ...describe(node, { ...mistake, places: mistake.places.length > 0 ? mistake.places : inYaml() }, hint),
    cause: cause?.dataset === node.id ? undefined : cause,
  };
}

/** A column that is declared and computed as before fits its contract as well as it did. */
function typeFilter(node: DbtNode, before: DbtNode | undefined, sql: SqlPair): (column: string) => boolean {
  if (!before?.code || !isContracted(before) || !isContracted(node) || sql.touched(node.id)?.hasRetypedInput)
    return () => true;
  const [old, now] = [before, node].map((each) => declaredList(each, sql.head.warehouse));
  return (column) =>
    old?.findId(column) !== now?.findId(column) ||
    !isTypedAlike(sql.base.findOutputs(before), sql.head.findOutputs(node), column);
}

/**
 * Where the base took a bare name from a known table, the unknown tables beside it lack that name, or it would have been
 * ambiguous. So they cannot make up for a parent that has lost it.
 */
function withAbsentColumns(node: DbtNode, analyzer: ModelAnalyzer, sql: SqlPair): ColumnLookup {
  const listColumns = withOwnTable(node, analyzer);
  const before = sql.touched(node.id)?.causes.size ? sql.findPredecessor(node) : undefined;
  if (!before?.code || node.parents.every((id) => listColumns(id).isComplete)) return listColumns;
  const absent = new Map<string, string[]>();
  for (const { query } of sql.base.readSql(before).variants) {
    const bound = sql.base.boundWith(before, query);
    for (const reference of bound?.references ?? []) {
      const { written, binding, columns, scope } = reference;
      if (binding !== 'column' || !columns || written.parts.length > 1 || bound?.unchecked.has(reference))
        continue;
      const [name = ''] = written.parts;
      for (const { value, unknown } of scope.columns.includes(columns[0] as never) ? scope.columns : []) {
        const root =
          unknown && !unknown.except.includes(name) && !unknown.pattern ? findRoot(value) : undefined;
        if (root?.kind === 'column' && root.name === undefined && !sql.touched(root.table))
          addTo(absent, root.table, name);
      }
    }
  }
  if (absent.size === 0) return listColumns;
  return (id) => {
    const list = listColumns(id);
    return absent.has(id) ? { ...list, absent: [...(list.absent ?? []), ...(absent.get(id) ?? [])] } : list;
  };
}
