import { InputError, messageOf } from '../../support/error.js';
import { MAX_CHARACTERS, MAX_DEPTH, parseYaml, type KeyPath, type YamlFile } from '../../support/yaml.js';
import { InvalidContract, Place } from './place.js';

const STRING_OR_COMMENT = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\/\/.*|\/\*[^]*?(?:\*\/|$)/g;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[\n,{}[\]]|[\w.+-]+/g;

interface Lines {
  line: number;
  inner: Map<string, Lines>;
}

export function parseDocument(text: string, file: string): Place {
  if (text.length > MAX_CHARACTERS) {
    throw new InvalidContract(file, 'it is larger than the limit of 16 MiB', 'Split it into smaller files.');
  }
  if (text.trim() === '') throw new InvalidContract(file, 'it is empty', 'Fill it in, or delete it.', 1);
  const parsed = /\.(json|avsc)$/i.test(file) ? jsonOf(text, file) : yamlOf(text, file);
  if (isDeeperThan(parsed.value, MAX_DEPTH)) {
    const problem = `it nests deeper than the limit of ${MAX_DEPTH} levels`;
    throw new InvalidContract(file, problem, 'Name the inner types and refer to them.');
  }
  return new Place(parsed.value, file, (path) => parsed.lineOf(path));
}

function yamlOf(text: string, file: string): YamlFile {
  try {
    return parseYaml(text, file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InvalidContract(file, error.problem, error.nextStep, error.line);
  }
}

/** Not read as YAML, which would take a misspelt `null` for a text. Avro's own parser allows comments. */
function jsonOf(written: string, file: string): YamlFile {
  const text = written.replace(STRING_OR_COMMENT, (match) =>
    match.startsWith('"') ? match : match.replace(/[^\n]/g, ' '),
  );
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length;
  const garbled = text.search(/[\0\uFFFD]/);
  if (garbled >= 0)
    throw new InvalidContract(file, 'it is not UTF-8 text', 'Save it as UTF-8.', lineAt(garbled));
  let lines: YamlFile['lineOf'] | undefined;
  try {
    return { value: JSON.parse(text), lineOf: (path) => (lines ??= linesOf(text))(path) };
  } catch (error) {
    const cause = messageOf(error).replace(/(, (\.\.\.)?"| in JSON at position| at position)[^]*/, '');
    const line = lineAt(faultOffset(text.trimEnd()));
    throw new InvalidContract(file, `invalid JSON (${cause})`, 'Correct that line.', line);
  }
}

/** The line of each key and item of valid JSON. A YAML parser would tell it too, far more slowly. */
function linesOf(text: string): YamlFile['lineOf'] {
  const root: Lines = { line: 1, inner: new Map() };
  const open: { holder: Lines; isList: boolean }[] = [];
  let [current, line, startsEntry] = [root, 1, false];
  for (const [token] of text.matchAll(TOKEN)) {
    const parent = open.at(-1);
    if (token === '\n') line++;
    else if (token === ',') startsEntry = true;
    else if (token === '}' || token === ']') open.pop();
    else {
      if (startsEntry && parent) {
        current = { line, inner: new Map() };
        parent.holder.inner.set(
          String(parent.isList ? parent.holder.inner.size : JSON.parse(token)),
          current,
        );
      }
      startsEntry = token === '{' || token === '[';
      if (startsEntry) open.push({ holder: current, isList: token === '[' });
    }
  }
  const lineOf = (at: Lines, [key, ...rest]: KeyPath): number => {
    const inner = key === undefined ? undefined : at.inner.get(String(key));
    return inner ? lineOf(inner, rest) : at.line;
  };
  return (path) => lineOf(root, path);
}

/** `JSON.parse` does not always say where it failed, so find the longest start that could still become JSON. */
function faultOffset(text: string): number {
  const isOnlyUnfinished = (length: number): boolean => {
    try {
      JSON.parse(text.slice(0, length));
      return true;
    } catch (error) {
      return new RegExp(`^Unexpected end| at position ${length}\\b`).test(messageOf(error));
    }
  };
  let [good, bad] = [0, text.length + 1];
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (isOnlyUnfinished(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}
