import { pipeline, Readable } from 'node:stream';
import { openBytes, type Bytes, type NamedFile } from '../../dbt/manifest/bytes.js';
import { InputError } from '../../support/error.js';
import { isFields, asText } from '../../support/json.js';

/** Each by the names that Snowflake, BigQuery, Databricks and Redshift give it. The first that a log has is used. */
const COLUMNS = {
  text: ['query_text', 'statement_text', 'querytxt', 'query'],
  user: ['user_name', 'user_email', 'executed_by', 'username', 'usename', 'user_id', 'userid'],
  time: ['start_time', 'creation_time', 'starttime'],
  database: ['database_name'],
  schema: ['schema_name'],
  status: ['execution_status', 'status'],
};

export type LogRow = Partial<Record<keyof typeof COLUMNS, string>>;

const MAX_ROW_BYTES = 16 * 2 ** 20;
const CHUNK_BYTES = 2 ** 16;
const EXPORT_AGAIN = 'Export it again, as CSV with a header or as JSON lines.';

/** Streams a log. No message quotes any of it, since a query may hold personal data. */
export async function* rowsIn(file: NamedFile): AsyncGenerator<LogRow> {
  const bytes = await openBytes(file, EXPORT_AGAIN);
  try {
    const start = Buffer.alloc(CHUNK_BYTES);
    const text = start.toString('utf8', 0, bytes.read(start, 0)).trimStart();
    if (text === '') throw new InputError(file.label, 'it is empty', EXPORT_AGAIN);
    if (text.startsWith('[')) {
      const nextStep = "Write one query to a line, as `jq -c '.[]'` does, or export CSV.";
      throw new InputError(file.label, 'it is one JSON list', nextStep);
    }
    yield* text.startsWith('{') ? jsonRows(bytes, file.label) : csvRows(bytes, text, file.label);
  } finally {
    bytes.close();
  }
}

function* readChunks({ read }: Bytes): Generator<Buffer> {
  for (let position = 0; ; position += CHUNK_BYTES) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const count = read(chunk, position);
    if (count === 0) return;
    yield chunk.subarray(0, count);
  }
}

/** Gives a row of values under these headers its meaning. */
function rowReader(headers: string[], label: string, line?: number): (values: unknown[]) => LogRow {
  const names = headers.map((name) => name.trim().toLowerCase().replaceAll(' ', '_'));
  const findHeading = (known: string[]): number =>
    known.map((it) => names.indexOf(it)).find((at) => at >= 0) ?? -1;
  if (findHeading(COLUMNS.text) < 0 || findHeading(COLUMNS.user) < 0) {
    throw new InputError(
      label,
      `it has no column for ${findHeading(COLUMNS.text) < 0 ? "the query's text" : 'the user'}`,
      `The text's column is one of ${COLUMNS.text.join(', ')}. The user's is one of ${COLUMNS.user.join(', ')}. The time's, which may be left out, is one of ${COLUMNS.time.join(', ')}.`,
      line,
    );
  }
  const places = Object.entries(COLUMNS).map(
    ([key, known]) => [key as keyof LogRow, findHeading(known)] as const,
  );
  return (values) => {
    const row: LogRow = {};
    for (const [key, index] of places) if (index >= 0) row[key] = asText(values[index]);
    return row;
  };
}

async function* csvRows(bytes: Bytes, start: string, label: string): AsyncGenerator<LogRow> {
  const { CsvError, parse } = await import('csv-parse');
  // A spreadsheet writes semicolons or tabs in some countries, and may say so in a first line.
  const [, stated] = /^"?sep=(.)/i.exec(start) ?? [];
  const parser = parse({
    delimiter: stated ?? /^[^\r\n]*?([,;\t|])/.exec(start)?.[1] ?? ',',
    record_delimiter: ['\r\n', '\n', '\r'],
    from_line: stated ? 2 : 1,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    relax_column_count: true,
    max_record_size: MAX_ROW_BYTES,
  });
  // A failure reaches whoever reads the last stream.
  pipeline(Readable.from(readChunks(bytes), { objectMode: false }), parser, () => undefined);
  let header: { width: number; read: (values: string[]) => LogRow } | undefined;
  let count = 0;
  try {
    for await (const values of parser as AsyncIterable<string[]>) {
      count++;
      if (!header) header = { width: values.length, read: rowReader(values, label) };
      else if (values.length === header.width) yield header.read(values);
      else {
        const problem = `row ${count} has ${values.length} values, and the header has ${header.width}`;
        throw new InputError(label, problem, EXPORT_AGAIN);
      }
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code === 'CSV_MAX_RECORD_SIZE') throw rowTooLong(label, parser.info.lines);
    const problem = 'its quotes do not pair up, so it is cut off or is not CSV';
    throw new InputError(label, problem, EXPORT_AGAIN, parser.info.lines);
  }
  if (!header) throw new InputError(label, 'it is empty', EXPORT_AGAIN);
}

function* jsonRows(bytes: Bytes, label: string): Generator<LogRow> {
  let header: { keys: string; read: (values: unknown[]) => LogRow } | undefined;
  for (const { text, line } of splitLines(bytes, label)) {
    if (text.trim() === '') continue;
    let row: unknown;
    try {
      row = JSON.parse(text);
    } catch {
      // The parser's message quotes the line.
    }
    if (!isFields(row)) throw new InputError(label, 'this line is not a JSON object', EXPORT_AGAIN, line);
    const keys = Object.keys(row);
    if (header?.keys !== keys.join()) {
      // An export may leave out a key whose value is null, so only the first line must have them all.
      const names = header ? [...keys, 'query', 'userid'] : keys;
      header = { keys: keys.join(), read: rowReader(names, label, line) };
    }
    yield header.read(Object.values(row));
  }
}

function* splitLines(bytes: Bytes, label: string): Generator<{ text: string; line: number }> {
  const decoder = new TextDecoder();
  let [open, line] = ['', 1];
  for (const chunk of readChunks(bytes)) {
    const [first = '', ...others] = decoder.decode(chunk, { stream: true }).split('\n');
    open += first;
    if (open.length > MAX_ROW_BYTES) throw rowTooLong(label, line);
    for (const next of others) {
      yield { text: open, line: line++ };
      open = next;
    }
  }
  yield { text: open, line };
}

function rowTooLong(label: string, line: number): InputError {
  return new InputError(label, 'a row is larger than the limit of 16 MiB', EXPORT_AGAIN, line);
}
