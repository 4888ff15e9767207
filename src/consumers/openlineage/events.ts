import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import type { NamedFile } from '../../dbt/manifest/bytes.js';
import { InputError, errorMessage } from '../../support/error.js';
import { asFields, isFields, asText, type Fields } from '../../support/json.js';
import { decodeText } from '../../support/text.js';

const MAX_BYTES = 256 * 2 ** 20;
const EXPORT_AGAIN = 'Give OpenLineage run events as one JSON list, or one to a line.';

/** A list, one event, an API's `{"events": […]}`, or any of these one to a line. */
export function* eventsIn(file: NamedFile): Generator<Fields> {
  const text = decodeText(readBytes(file));
  for (const { value, line } of valuesIn(text, file.label)) {
    const held = Array.isArray(value) ? value : (asFields(value).events ?? [value]);
    for (const event of [held].flat()) {
      if (!isFields(event) || asText(asFields(event.job ?? event.dataset).name) === undefined) {
        throw new InputError(
          file.label,
          'it holds an entry that names no job or dataset',
          EXPORT_AGAIN,
          line,
        );
      }
      yield event;
    }
  }
}

function* valuesIn(text: string, label: string): Generator<{ value: unknown; line?: number }> {
  if (text.trim() === '') throw new InputError(label, 'it is empty', EXPORT_AGAIN);
  const parse = (json: string, line?: number): { value: unknown; line?: number } => {
    try {
      return { value: JSON.parse(json), line };
    } catch (error) {
      throw new InputError(label, `invalid JSON (${errorMessage(error)})`, EXPORT_AGAIN, line);
    }
  };
  // Within one JSON value, a line that closes a bracket is never followed by one that opens another.
  if (!/[}\]][ \t]*[\r\n]\s*[{[]/.test(text)) {
    yield parse(text);
    return;
  }
  let line = 1;
  for (const json of text.split(/(?<=[}\]][ \t]*[\r\n])(?=\s*[{[])/)) {
    yield parse(json, line + (/^\s*/.exec(json)?.[0].split('\n').length ?? 1) - 1);
    line += json.split('\n').length - 1;
  }
}

function readBytes({ path, label }: NamedFile): Buffer {
  try {
    if (fs.statSync(path).size > MAX_BYTES) throw new RangeError();
    const stored = fs.readFileSync(path);
    const isGzip = stored[0] === 0x1f && stored[1] === 0x8b;
    return isGzip ? gunzipSync(stored, { maxOutputLength: MAX_BYTES }) : stored;
  } catch (error) {
    const cause =
      error instanceof Error && error.name === 'RangeError'
        ? 'it is larger than the limit of 256 MiB'
        : errorMessage(error);
    throw new InputError(label, `it cannot be read (${cause})`, "Export each job's latest run again.");
  }
}
