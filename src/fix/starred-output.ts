import type { ModelAnalyzer } from '../dbt/analyzer/analyzer.js';
import type { DbtNode } from '../dbt/project.js';
import { applyEdits, type Rename, type SpanEdit } from '../model/edit.js';
import { hasColumn, listOutputs } from '../sql/outputs.js';
import { findEdge, insertAt, writeKeyword } from '../sql/rename/layout.js';
import type { Token } from '../sql/tokens.js';
import { withCode } from './edited-project.js';
import { tokenizeTemplate } from './jinja-text.js';
import { describeRename } from './new-name.js';

/**
 * Renames a column that no select list of the model names, since a `*` or a macro gives it. The last `*` renames it, or
 * else a new query round the whole model does. Nothing on a warehouse whose `*` cannot.
 */
export function renameStarredOutput(
  node: DbtNode,
  rename: Rename,
  analyzer: ModelAnalyzer,
): SpanEdit[] | undefined {
  const { warehouse } = analyzer;
  const { starRenames } = warehouse.dialect;
  if (!starRenames) return undefined;
  const { raw } = analyzer.readSql(node);
  const tokens = tokenizeTemplate(raw, warehouse.dialect);
  const word = (text: string): string => writeKeyword(text, tokens);
  const old = describeRename(rename.from, rename.from, warehouse).sql;
  const alias = (table = ''): string => `${table}${old} ${word('as')} ${rename.sql}`;
  const modifier = (table?: string): string =>
    starRenames === 'rename'
      ? ` ${word('rename')} (${alias()})`
      : ` ${word('except')} (${old}), ${alias(table)}`;

  const atStars = listLastStars(tokens).map((index) => {
    const [table, dot, star, next, open] = [-2, -1, 0, 1, 2].map((offset) => tokens[index + offset]);
    const before = dot?.text === '.' ? `${table?.text ?? ''}.` : '';
    if (starRenames !== 'except' || next?.text.toLowerCase() !== 'except' || open?.text !== '(')
      return [insertAt((star?.start ?? 0) + 1, modifier(before))];
    const close = tokens[findEdge(tokens, index + 2, 1) + 1];
    return [insertAt(open.start + 1, `${old}, `), insertAt((close?.start ?? 0) + 1, `, ${alias(before)}`)];
  });
  // A statement's token starts just inside its tag.
  const first = tokens.find(
    ({ start }) => !/^(%-?\s*set\s+\w+\s*=|\{\{-?\s*config\s*\()/.test(raw.slice(start)),
  );
  const start = raw.lastIndexOf('\n', first?.start ?? 0) + 1;
  const round = [
    insertAt(start, `${word('select')} *${modifier()}\n${word('from')} (\n`),
    insertAt(raw.length, '\n)'),
  ];
  const isKnown = hasColumn(analyzer.findOutputs(node), rename.from);
  // Where the column is not known, nothing tells which of several stars gives it.
  const tried = [...(isKnown || atStars.length === 1 ? atStars : []), round];
  return tried.find((edits) => isRenamed(withCode(node, applyEdits(raw, edits)), rename, analyzer));
}

/** Those in the list of the query's last SELECT, unless the place of a column matters there. */
function listLastStars(tokens: Token[]): number[] {
  const outer: number[] = [];
  for (let at = 0; at < tokens.length; at++) {
    outer.push(at);
    if (tokens[at]?.text === '(') at = findEdge(tokens, at, 1) + 1;
  }
  const words = outer.map((at) => tokens[at]?.text.toLowerCase() ?? '');
  const [select, text] = [words.indexOf('select'), words.join(' ')];
  if (select !== words.lastIndexOf('select') || /\b(union|intersect)\b|\bby (\S+ , )*\d/.test(text))
    return [];
  return outer.filter(
    (_, at) => at > select && words[at] === '*' && /^(select|distinct|,|\.)$/.test(words[at - 1] ?? ''),
  );
}

function isRenamed(edited: DbtNode, { from, to }: Rename, analyzer: ModelAnalyzer): boolean {
  const { texts } = analyzer.readOtherSql(edited).runs();
  return (
    texts.length > 0 &&
    texts.every(({ query }) => {
      const bound = query?.bind({ listColumns: analyzer.findInputs(edited) }, true);
      const columns = listOutputs(() => bound, analyzer.warehouse);
      const isMissing = bound?.references.some(
        ({ binding, written }) => binding === 'missing' && written.parts.includes(from),
      );
      return !isMissing && hasColumn(columns, to.toLowerCase()) && !hasColumn(columns, from);
    })
  );
}
