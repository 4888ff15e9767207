import { listWritten, type Data } from '../dashboards/data.js';
import { UnreadableFile } from '../dashboards/model.js';
import { join, replace, slice, standIn, wholeFile, type Written } from '../dashboards/written.js';
import type { ConsumerFile } from '../reader.js';

/** A table of the model, or a shared query, which has no `columns`. */
export interface Definition {
  name: string;
  file: ConsumerFile;
  /** In M. */
  queries: Written[];
  /** What older models and Direct Lake have in place of M. */
  sql: Written[];
  entities: Written[];
  /** Each with the name that it has in the query's last step. */
  columns?: { name: string; source: Written }[];
}

/** One line of TMDL, with the deeper ones below it. */
interface Block {
  keyword: string;
  name: string;
  /** What follows `:` or `=`. */
  value?: Written;
  depth: number;
  children: Block[];
}

const LINE = /^([ \t]*)(\w+)(?:\s*:\s*(.*)|[ \t]+((?:'[^']*'|[^='])+?)?\s*(?:=\s*(.*))?|=\s*(.*))?$/;
const FENCE = '```';

export function readBim(data: Data, file: ConsumerFile): Definition[] {
  const model = data.get('model');
  if (model.entries.length === 0) throw new UnreadableFile('it has no `model`');
  // An expression is a string or a list of lines.
  const readLines = (lines: Data): Written[] => {
    const [first, ...others] = listWritten(lines.items).flatMap((line) => [line, standIn('\n', line)]);
    return first ? [join(first, ...others)] : [];
  };
  const describe = (item: Data): Definition => ({
    name: item.get('name').text ?? file.path,
    file,
    queries: [],
    sql: [],
    entities: [],
  });
  const tables = model.get('tables').items.map((table): Definition => {
    const sources = table.get('partitions').items.map((partition) => partition.get('source'));
    const ofM = sources.filter((source) => source.get('type').text === 'm');
    return {
      ...describe(table),
      queries: [
        ...ofM.map((it) => it.get('expression')),
        table.get('refreshPolicy').get('sourceExpression'),
      ].flatMap(readLines),
      sql: sources.flatMap((source) => readLines(source.get('query'))),
      entities: sources.flatMap((it) => nameEntity(it.get('schemaName').text, it.get('entityName').written)),
      columns: table.get('columns').items.flatMap((column) => {
        const source = column.get('sourceColumn').written;
        return source ? { name: column.get('name').text ?? source.text, source } : [];
      }),
    };
  });
  const shared = model
    .get('expressions')
    .items.map((it) => ({ ...describe(it), queries: readLines(it.get('expression')) }));
  return [...tables, ...shared];
}

export function readTmdl(file: ConsumerFile): Definition[] {
  const below = (blocks: Block[], keyword: string): Block[] =>
    blocks.flatMap(({ children }) => children.filter((it) => it.keyword === keyword));
  const values = (blocks: Block[], keyword: string): Written[] =>
    below(blocks, keyword).flatMap(({ value }) => value ?? []);
  const top = parseTmdl(file);
  return [top, ...below([top], 'model')]
    .flatMap(({ children }) => children)
    .flatMap((block): Definition | [] => {
      const { keyword, name, value } = block;
      if (keyword === 'expression')
        return { name, file, queries: value ? [value] : [], sql: [], entities: [] };
      if (keyword !== 'table') return [];
      const partitions = below([block], 'partition');
      const ofM = partitions.filter((it) => it.value?.text.toLowerCase() === 'm');
      const sources = below(partitions, 'source');
      return {
        name,
        file,
        queries: [...values(ofM, 'source'), ...values(below([block], 'refreshpolicy'), 'sourceexpression')],
        sql: values(sources, 'query'),
        entities: sources.flatMap((it) =>
          nameEntity(values([it], 'schemaname')[0]?.text, values([it], 'entityname')[0]),
        ),
        columns: below([block], 'column').flatMap((column) =>
          values([column], 'sourcecolumn').map((source) => ({
            name: column.name,
            source: unquote(source, '"'),
          })),
        ),
      };
    });
}

function nameEntity(schema = '', name?: Written): Written[] {
  return name ? [standIn(`${schema}.${name.text}`, name)] : [];
}

function parseTmdl(file: ConsumerFile): Block {
  const whole = wholeFile(file);
  const lines = [...file.text.matchAll(/^([ \t]*)(\S.*)/gm)];
  // Tabs are the rule, and an editor may have made spaces of them.
  const tab = lines.find(([, indent]) => indent)?.[1]?.match(/^ {2,4}/)?.[0].length ?? 4;
  const measure = (index: number): number =>
    (lines[index]?.[1] ?? '').replaceAll('\t', ' '.repeat(tab)).length / tab;
  const root: Block = { keyword: '', name: '', depth: -1, children: [] };
  const open = [root];
  for (let index = 0, line = lines[0]; line; line = lines[++index]) {
    const text = line[0].trimEnd();
    if (text.trimStart().startsWith('//')) continue;
    const match = LINE.exec(text);
    const fail = (): never => {
      throw new UnreadableFile(
        `it is not valid TMDL at line ${file.text.slice(0, line.index).split('\n').length}`,
      );
    };
    if (!match) return fail();
    const [, , keyword = '', property, name = '', expression = match[6]] = match;
    const [depth, lineEnd] = [measure(index), line.index + text.length];
    let [start, end] = [lineEnd - (property ?? expression ?? '').length, lineEnd];
    if (expression === FENCE) {
      [start, end] = [lineEnd, file.text.indexOf(FENCE, lineEnd)];
      if (end < 0) fail();
      while ((lines[index + 1]?.index ?? Infinity) <= end) index++;
    } else if (expression !== undefined) {
      // An object's properties are one level deeper than it, and so its expression is two. A property has none.
      const first = expression === '' ? Math.max(measure(index + 1), depth + 1) : Infinity;
      const least = Math.min(depth + (name ? 2 : 1), first);
      const isPartition = keyword.toLowerCase() === 'partition';
      for (
        let next = lines[index + 1];
        next && !isPartition && measure(index + 1) >= least;
        next = lines[++index + 1]
      )
        end = next.index + next[0].length;
    }
    while ((open.at(-1)?.depth ?? -1) >= depth) open.pop();
    const value = end > start ? slice(whole, start, end) : undefined;
    const block = {
      keyword: keyword.toLowerCase(),
      name: unquote(standIn(name, whole), "'").text,
      value,
      depth,
      children: [],
    };
    open.at(-1)?.children.push(block);
    open.push(block);
  }
  return root;
}

function unquote(written: Written, mark: string): Written {
  const { text } = written;
  const isQuoted = text.length > 1 && text.startsWith(mark) && text.endsWith(mark);
  return isQuoted ? replace(slice(written, 1, -1), new RegExp(mark + mark, 'g'), () => mark) : written;
}
