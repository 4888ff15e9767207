import { describe, expect, test } from 'vitest';
import { MODELS, renameChannel } from '../../support/dashboards.js';
import { findReaders, REMOVED } from '../../support/outside-consumers.js';

const TABLE = 'Shop.SemanticModel/definition/tables/Sales.tmdl';
const SHARED = 'Shop.SemanticModel/definition/expressions.tmdl';
const navigate = (name: string) =>
  `Snowflake.Databases("host"){[Name="WAREHOUSE",Kind="Database"]}[Data]{[Name="PROD",Kind="Schema"]}[Data]{[Name="${name}",Kind="Table"]}[Data]`;
const query = (last: string) =>
  `let\n  T = ${navigate('ORDERS')},\n  C = ${navigate('CUSTOMERS')},\n  Last = ${last}\nin Last`;
const tmdl = (last: string, column = 'ID') => `/// CHANNEL
table Sales
\tmeasure Total =
\t\t\tSUM([CHANNEL])
\t\tformatString: 0

\tcolumn 'It''s here'
\t\tsourceColumn: ${column}

\tpartition Sales-1 = m
\t\tmode: import
\t\tsource =
${query(last).replace(/^/gm, '\t\t\t\t')}

\tannotation PBI_ResultType = Table
`;
const bim = (last: string, column = 'ID') => {
  const partitions = [{ source: { type: 'm', expression: query(last).split('\n') } }];
  const tables = [{ name: 'Sales', columns: [{ name: 'A', sourceColumn: column }], partitions }];
  return JSON.stringify({ model: { tables } }, null, 2);
};
const read = (last: string, column?: string, shared = '') =>
  findReaders({ files: { [TABLE]: tmdl(last, column), [SHARED]: shared }, models: MODELS });
const parameter = (name: string, value: string) =>
  `expression ${name} = "${value}" meta [IsParameterQuery=true]\n`;

describe('a table', () => {
  test.each([
    ['T', 'CHANNEL'],
    ['T', '"CHANNEL"'],
    ['Table.RemoveColumns(T, {"CHANNEL"})'],
    ['Table.SelectColumns(T, "CHANNEL")'],
    ['Table.RenameColumns(T, {"CHANNEL", "Way"})'],
    ['Table.TransformColumnTypes(T, {{"ID", type text}, {"CHANNEL", type text}})'],
    ['Table.SelectRows(T, each try [CHANNEL] <> null otherwise false)'],
    ['Table.AddColumn(T, "A", (row) => Text.Upper(row[#"CHANNEL"]))'],
    ['Table.AddColumn(T, "A", each Record.Field(_, "CHANNEL"))'],
    ['Table.Sort(T, {{"CHANNEL", Order.Ascending}})'],
    ['Table.Group(T, {"ID"}, {{"A", each List.Max([CHANNEL])}})'],
    ['Table.ReplaceValue(T, "a", "b", Replacer.ReplaceText, {"CHANNEL"})'],
    ['Table.NestedJoin(C, {"ID"}, T, {"CHANNEL"}, "New")'],
    ['Table.ExpandTableColumn(Table.NestedJoin(C, "ID", T, "ID", "New"), "New", {"CHANNEL"}, {"Way"})'],
    ['Table.FromList(List.Distinct(T[CHANNEL]))'],
    ['T[[ID], [CHANNEL]]'],
    ['Odbc.Query("", Text.Replace("select channel from @s.orders", "@s", "prod"))'],
    ['Odbc.Query("", Text.Format("select channel from #{0}.orders", {"prod"}))'],
    ['Table.TransformColumnTypes(T, List.Transform({"ID", "CHANNEL"}, each {_, type text}))'],
    ['Table.Combine({C, T})', 'CHANNEL'],
    ['Table.TransformColumnNames(T, Text.Proper)', 'Channel'],
    ['Table.RenameColumns(T, List.Transform(Table.ColumnNames(T), each {_, Text.Upper(_)}))', 'CHANNEL'],
    ['if false then T else #table({"CHANNEL"}, {})', 'CHANNEL'],
    ['Sql.Database("host", "db"){[Schema="prod",Item="orders"]}[Data]', 'channel'],
    ['Sql.Database("host", "db", [Query="select * from prod.orders"])', 'channel'],
    ['Odbc.Query("dsn", "select 1#(lf)from prod.orders where ""CHANNEL"" > " & Text.From(1))'],
    ['Value.NativeQuery(C, Text.Combine({"select channel", "from prod.orders"}, " "))'],
  ])('fails with %s %s', async (last, column?: string) => {
    const files = { [TABLE]: tmdl(last, column), 'Old/model.bim': bim(last, column) };
    const { all } = await findReaders({ files, models: MODELS });
    expect(all.map(({ node, willFail }) => [node.workbook, willFail])).toEqual([
      ['Old', true],
      ['Shop', true],
    ]);
  });

  test.each([
    ['T'],
    ['C', 'CHANNEL'],
    ['Excel.Workbook(File.Contents("a.xlsx")){[Item="orders",Kind="Sheet"]}[Data]', 'CHANNEL'],
    ['Table.SelectColumns(T, List.RemoveItems(Table.ColumnNames(T), {"CHANNEL"}))'],
    ['let Unused = Table.RemoveColumns(T, {"CHANNEL"}) in T'],
    ['Table.RemoveColumns(T, {"CHANNEL"}, MissingField.Ignore)'],
    ['Table.RenameColumns(T, {{"AMOUNT", "CHANNEL"}})', 'CHANNEL'],
    ['Table.AddColumn(T, "CHANNEL", each "CHANNEL")', 'CHANNEL'],
    ['Table.SelectRows(T, each [AMOUNT] = "CHANNEL")'],
    ['Table.ReplaceValue(T, "CHANNEL", "b", Replacer.ReplaceText, {"ID"})'],
    ['Table.Group(T, {"ID"}, {{"CHANNEL", each List.Max([AMOUNT])}})', 'CHANNEL'],
    ['Table.NestedJoin(C, {"CHANNEL"}, T, {"ID"}, "New")', 'CHANNEL'],
    [
      'Table.ExpandTableColumn(Table.NestedJoin(T, "ID", C, "ID", "New"), "New", {"CHANNEL"}, {"Way"})',
      'Way',
    ],
    [
      'Table.ExpandTableColumn(Table.NestedJoin(T, "ID", C, "ID", "New"), "New", {"REGION"}, {"CHANNEL"})',
      'CHANNEL',
    ],
    ['Value.NativeQuery(C, "select amount as channel from prod.orders")', 'CHANNEL'],
  ])('is cleared with %s %s', async (last, column?: string) => {
    expect((await read(last, column)).resultOf('Sales')).toBe('cleared');
  });

  test('names its column and the line', async () => {
    const { Sales } = (await read('T', 'CHANNEL')).consumers;
    expect(Sales.places).toMatchObject([{ field: "It's here", file: TABLE, line: 8 }]);
  });

  test.each([
    ['T', ['made']],
    ['Table.Unpivot(T, {"AMOUNT"}, "MADE", "Value")', ['amount']],
    [
      'Odbc.Query("", "select * from prod.orders o join raw.other using (id) where o.amount > 0")',
      ['amount'],
    ],
  ])("with %s tells an audit only of columns that are surely the table's", async (last, names) => {
    const { node } = (await read(last, 'MADE')).consumers.Sales;
    expect(node.usage.reads[0].code.columnsNamed().filter((name) => name !== 'id')).toEqual(names);
  });

  test('fails with its table', async () => {
    expect((await findReaders({ files: { [TABLE]: tmdl('T') }, change: REMOVED })).resultOf('Sales')).toBe(
      'fails',
    );
  });

  test('is followed through a shared function, between backticks', async () => {
    const shared =
      'expression Run = ```\n(sql as text) =>\n  Value.NativeQuery(null, sql)\n```\n\tlineageTag: 1\n';
    expect((await read('Run("select * from prod.orders")', 'CHANNEL', shared)).resultOf('Sales')).toBe(
      'fails',
    );
  });

  test.each([
    ['fails', 'warehouse', 'prod'],
    ['fails', 'your_database', 'prod'],
    ['possible', 'your_database', 'your_schema'],
  ])('%s with the parameters %s and %s', async (result, database, schema) => {
    const last = 'Odbc.Query("", "select channel from " & D & "." & S & ".orders")';
    expect(
      (await read(last, 'ID', parameter('D', database) + parameter('S', schema))).resultOf('Sales'),
    ).toBe(result);
  });

  test('is followed through a shared query that is indented too little', async () => {
    const shared = `expression Staged =\n${query('T').replace(/^/gm, '\t')}`;
    expect((await read('Staged', 'CHANNEL', shared)).resultOf('Sales')).toBe('fails');
  });

  test("is read through a function that another table's query could not be followed through", async () => {
    const files = {
      [SHARED]: 'expression Run = (sql) => Odbc.Query("", sql)',
      [TABLE.replace('Sales', 'A')]: tmdl('Run(Text.Reverse("x"))').replace('table Sales', 'table A'),
      [TABLE]: tmdl('Run("select channel from prod.orders")'),
    };
    const { resultOf } = await findReaders({ files });
    expect([resultOf('A'), resultOf('Sales')]).toEqual(['possible', 'fails']);
  });

  test('is read in Direct Lake', async () => {
    const partition =
      '\tpartition P = entity\n\t\tsource\n\t\t\tentityName: orders\n\t\t\tschemaName: prod\n';
    const files = { [TABLE]: `table Sales\n\tcolumn A\n\t\tsourceColumn: channel\n${partition}` };
    expect((await findReaders({ files })).resultOf('Sales')).toBe('fails');
  });

  test.each([
    ['is not M', 'Table.Sort(T', 'is not valid M'],
    ['makes its names', 'let F = (n) => @F(n) in Table.SelectColumns(T, F(1))', 'code makes'],
    ['makes its SQL', 'Odbc.Query("", Text.Reverse("x"))', 'code makes its SQL'],
    ['has an unknown step', 'Table.Partition(T, "CHANNEL", 2, each 1)', '`Table.Partition`'],
  ])('whose query %s is possible', async (_, last, reason) => {
    const { Sales } = (await read(last)).consumers;
    expect(Sales).toMatchObject({ impact: 'possible', reason: expect.stringContaining(reason) });
  });

  test('whose query is not M may use a query with quotes in its name', async () => {
    const files = {
      [TABLE]: 'table Sales\n\tpartition P = m\n\t\tsource = Table.Sort(#"All ""open"" rows"\n',
      [SHARED]: `expression 'All "open" rows' = ${navigate('ORDERS')}\n`,
    };
    expect((await findReaders({ files })).resultOf('Sales')).toBe('possible');
  });
});

describe('a file', () => {
  const text = tmdl('T', 'CHANNEL');
  test.each([
    ['fails', 'UTF-16 and CRLF', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['fails', 'spaces for tabs', text.replaceAll('\t', '    ')],
    ['possible', 'UTF-16 with no mark', Buffer.from(text, 'utf16le')],
    ['possible', 'the marks of a merge', `<<<<<<< ours\n${text}`],
  ])('%s in %s', async (result, _, saved) => {
    const { all } = await findReaders({ files: { [TABLE]: saved } });
    expect(all.map((it) => (it.willFail ? 'fails' : it.impact))).toEqual([result]);
  });

  test("that cannot be read stops none of the model's others", async () => {
    const { resultOf } = await read('T', 'CHANNEL', '} ORDERS');
    expect([resultOf('Sales'), resultOf(SHARED)]).toEqual(['fails', 'possible']);
  });
});

describe('a rename', () => {
  test.each([
    [
      'Table.SelectRows(Table.SelectColumns(T, {"CHANNEL"}), each [CHANNEL] = "CHANNEL")',
      'Table.SelectRows(Table.SelectColumns(T, {"ROUTE"}), each [ROUTE] = "CHANNEL")',
      'ROUTE',
    ],
    [
      'Table.RenameColumns(T, {{"CHANNEL", "Channel"}})',
      'Table.RenameColumns(T, {{"ROUTE", "Channel"}})',
      'CHANNEL',
    ],
    [
      'Odbc.Query("", "select#(lf)""CHANNEL"" from " & "prod.orders")',
      'Odbc.Query("", "select#(lf)""ROUTE"" as ""CHANNEL"" from " & "prod.orders")',
      'CHANNEL',
    ],
    ['Odbc.Query("", "select * from prod.orders")', 'Odbc.Query("", "select * from prod.orders")', 'ROUTE'],
  ])('edits %s', async (before, after, column) => {
    const build = (last: string, name: string) => ({
      [TABLE]: tmdl(last, name),
      'model.bim': bim(last, name),
    });
    expect(await renameChannel({ files: build(before, 'CHANNEL') })).toEqual({
      files: build(after, column),
      problems: [],
    });
  });

  test.each([
    ['Table.Combine({T, C})', 'appended'],
    ['Table.TransformColumnNames(T, Text.Upper)', 'code makes'],
    ['Table.RemoveColumns(T, Names)', 'shared'],
  ])('leaves %s to a person', async (last, reason) => {
    const files = { [TABLE]: tmdl(last, 'CHANNEL'), [SHARED]: 'expression Names = {"CHANNEL"}' };
    expect(await renameChannel({ files })).toEqual({ files, problems: [expect.stringContaining(reason)] });
  });
});
