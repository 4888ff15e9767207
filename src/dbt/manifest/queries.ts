import { isDeepStrictEqual } from 'node:util';
import { asFields, asList, asText, asTexts, type Fields } from '../../support/json.js';
import { addTo, cached, once } from '../../support/maps.js';
import type { DbtNode, DbtQuery, Fixture, ProjectQueries } from '../project.js';
import { writeTestCall } from '../render/test-call.js';
import { readNode, type NodeContext } from './nodes.js';
import type { Outline } from './outline.js';
import type { ByteRange } from './splitter.js';

const QUERY_ID = /^(test|unit_test|analysis)\./;
const DISABLED_ID = /^(model|snapshot)\./;
const UNIQUE_TEST =
  /^(unique(_combination_of_columns)?|expect_(column_values|compound_columns)_to_be_unique)$/;
const TEST_TEXT = /"(?:raw_code|where|enabled)":\s*(?:"(?:[^"\\]|\\.)*"|\w+)|"nodes":\s*\[[^\]]*\]/g;

/** A project may have many thousands of tests, so an entry is parsed only once it is known to be wanted. */
export function openQueries(
  outline: Outline,
  context: NodeContext,
  nodes: Map<string, DbtNode>,
  base?: Outline,
): ProjectQueries {
  const { artifact, others, disabled, children } = outline;
  const parse = (span: ByteRange): unknown => {
    artifact.assertUnchanged();
    return artifact.parse(span);
  };
  const ids = once(() => [...others.keys()].filter((id) => QUERY_ID.test(id)));
  const holds = (span: ByteRange | undefined, words: string[]): boolean => {
    const bytes = span && artifact.bytesAt(span);
    return words.some((word) => bytes?.includes(word));
  };

  const get = cached((id: string): DbtQuery | undefined => {
    const span = QUERY_ID.test(id) ? others.get(id) : undefined;
    const raw = asFields(span && parse(span));
    // A test of a disabled model stays among the nodes.
    return span && asFields(raw.config).enabled !== false ? readQueryNode(id, raw, context) : undefined;
  });

  // dbt's schema lets a manifest leave out its `child_map`.
  const byParent = once(() => {
    const found = new Map<string, string[]>();
    for (const id of ids()) for (const parent of get(id)?.parents ?? []) addTo(found, parent, id);
    return found;
  });
  const listBelow = (parent: string): string[] => {
    const span = children.get(parent);
    return span ? asTexts(parse(span)) : (byParent().get(parent) ?? []);
  };

  /** Under another target every entry differs, though not in what it runs. A generic test's id covers its arguments. */
  const isEdited = (id: string): boolean => {
    const [before, after] = [base?.others.get(id), others.get(id)];
    if (after?.isSame) return false;
    if (!base || !before || !after || !id.startsWith('test.')) return true;
    const wording = (side: Outline, span: ByteRange): unknown =>
      side.artifact.bytesAt(span).toString('latin1').match(TEST_TEXT);
    return !isDeepStrictEqual(wording(base, before), wording(outline, after));
  };

  const getAll = (wanted: string[]): DbtQuery[] => wanted.flatMap((id) => get(id) ?? []);
  return {
    get,
    all: () => getAll(ids()),
    edited: (words) =>
      getAll(ids().filter((id) => isEdited(id) || (words.length > 0 && holds(others.get(id), words)))),
    below: (parent) => getAll(listBelow(parent)),
    disabled: (words) =>
      [...disabled].flatMap(([id, span]) => {
        if (!DISABLED_ID.test(id) || nodes.has(id) || !holds(span, words)) return [];
        const raw = asFields(asList(parse(span))[0]);
        const node = readQueryNode(id, raw, context);
        return { ...node, role: 'disabled', parents: findParents(node, raw, nodes) };
      }),
  };
}

export function readQueryNode(id: string, raw: Fields, context: NodeContext): DbtQuery {
  const { name, kwargs } = asFields(raw.test_metadata);
  const code = asText(raw.raw_code) ?? '';
  const entry = { ...raw, raw_code: kwargs ? writeTestCall(code, asFields(kwargs)) : code };
  const node = {
    ...readNode(id, 'model', entry, context, () => entry),
    kind: 'query',
    dataset: undefined,
  } as const;
  if (id.startsWith('unit_test.')) {
    const { macros, vars, env_vars } = asFields(raw.overrides);
    const overridden = [macros, vars, env_vars].flatMap((each) => Object.keys(asFields(each)));
    const given = asList(raw.given).map((each) => readFixture(asFields(each)));
    const unit = { given, expect: readFixture(asFields(raw.expect)), overridden };
    return { ...node, code: undefined, role: 'test', unit };
  }
  const generic =
    typeof name === 'string'
      ? {
          name,
          entry: asText(raw.file_key_name) ?? '',
          column: asText(raw.column_name),
          table: asText(raw.attached_node) ?? node.parents.at(-1),
          key: UNIQUE_TEST.test(name) ? readTestedKey(asFields(kwargs), asFields(raw.config)) : undefined,
        }
      : undefined;
  return { ...node, role: id.startsWith('test.') ? 'test' : 'analysis', generic };
}

function readTestedKey(kwargs: Fields, config: Fields): string[] | undefined {
  const args = { ...kwargs, ...asFields(kwargs.arguments) };
  const columns = asTexts(args.combination_of_columns ?? args.column_list ?? args.column_name);
  return columns.length === 0 || (config.where ?? args.row_condition) ? undefined : columns;
}

/** dbt has already turned CSV, in the YAML or in a file, into rows. */
function readFixture({ input, rows, format, fixture }: Fields): Fixture {
  return {
    input: asText(input),
    columns: [...new Set(asList(rows).flatMap((row) => Object.keys(asFields(row))))],
    sql: format === 'sql' ? (asText(rows) ?? '*') : undefined,
    file: asText(fixture),
  };
}

/** dbt does not resolve the refs of a disabled model. */
function findParents({ refs = [] }: DbtNode, raw: Fields, nodes: Map<string, DbtNode>): string[] {
  const sources = asList(raw.sources).map((source) => asTexts(source).join('.'));
  const names = new Set([...refs.map(({ name }) => name), ...sources]);
  return [...nodes.values()].flatMap(({ id, name, dataset }) => (dataset && names.has(name) ? id : []));
}
