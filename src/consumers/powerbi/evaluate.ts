import type { Language } from '@microsoft/powerquery-parser';
import { UNKNOWN_NAME } from '../../sql/query.js';
import { isFields } from '../../support/json.js';
import { once } from '../../support/maps.js';
import { UnreadableFile } from '../dashboards/model.js';
import { join, replace, slice, standIn, type Written } from '../dashboards/written.js';
import { callLibrary } from './library.js';
import {
  APPENDED,
  combine,
  listTexts,
  only,
  type Evaluation,
  type Table,
  type Value,
  type Values,
} from './values.js';

type Ast = Language.Ast.TNode;
/** Enums of the parser cannot be imported without loading it, so its nodes are told apart by their kind as text. */
type Node = { [Each in Ast as `${Each['kind']}`]: Omit<Each, 'kind'> & { kind: `${Each['kind']}` } };
type AnyNode = Node[keyof Node];

/** Nothing for a name that no `let`, function or query defines. */
export type Scope = (name: string) => Values | undefined;

const MOST_VALUES = 16;
const MOST_STEPS = 1_000_000;
const ESCAPE = /""|#\(([\w#,]+)\)/g;
const ESCAPED = new Map([
  ['lf', '\n'],
  ['cr', ''],
  ['tab', '\t'],
  ['#', '#'],
]);
/** The fields by which a connector's tables are picked, from the outside in. */
const PATH_FIELDS = ['Catalog', 'Schema', 'Item', 'Name'];

/** Works out what a query in M gives, without running it. As in M, a step that nothing uses is not looked at. */
export class Evaluator {
  private steps = 0;

  constructor(
    private readonly code: Written,
    private readonly evaluation: Evaluation,
  ) {}

  evaluate(given: unknown, scope: Scope): Values {
    if (++this.steps > MOST_STEPS) throw new UnreadableFile('a query in it takes too many steps to follow');
    return [...new Set(this.compute(given as AnyNode, scope))].slice(0, MOST_VALUES);
  }

  private compute(node: AnyNode, scope: Scope): Values {
    const evaluate = (inner: unknown): Values => this.evaluate(inner, scope);
    switch (node.kind) {
      case 'LiteralExpression':
        return node.literal.startsWith('"') ? [{ kind: 'text', written: this.readName(node) }] : [];
      case 'IdentifierExpression': {
        const { text: name } = this.readName(node.identifier);
        return scope(name) ?? [{ kind: 'library', name }];
      }
      case 'ListExpression':
        return [{ kind: 'list', items: node.content.elements.map((it) => evaluate(it.node)) }];
      case 'RecordExpression':
        return [{ kind: 'record', fields: this.define(node.content.elements, scope).fields }];
      case 'LetExpression':
        return this.evaluate(node.expression, this.define(node.variableList.elements, scope).scope);
      case 'EachExpression':
        return [this.toFunction(['_'], node.paired, scope)];
      case 'FunctionExpression': {
        const names = node.parameters.content.elements.map((it) => this.readName(it.node.name).text);
        return [this.toFunction(names, node.expression, scope)];
      }
      case 'IfExpression':
        evaluate(node.condition);
        return [...evaluate(node.trueExpression), ...evaluate(node.falseExpression)];
      case 'ArithmeticExpression':
        return this.concatenate(node, evaluate(node.left), evaluate(node.right));
      case 'AsExpression':
      case 'MetadataExpression':
        return evaluate(node.left);
      case 'FieldSelector':
      case 'FieldProjection':
        return this.access(scope('_') ?? [], node, scope);
      case 'RecursivePrimaryExpression':
        return node.recursiveExpressions.elements.reduce<Values>(
          (values, next) => this.access(values, next, scope),
          evaluate(node.head),
        );
      case 'TypePrimaryType':
        return [];
      default:
        // Brackets, `try` and `??` give what their parts do, and the others give nothing that is followed.
        return Object.values(node)
          .flat()
          .flatMap((part: unknown) => (isFields(part) && 'kind' in part ? evaluate(part) : []));
    }
  }

  private define(
    pairs: readonly { node: { key: Ast; value: Ast } }[],
    outer: Scope,
  ): { fields: Map<string, () => Values>; scope: Scope } {
    const fields = new Map<string, () => Values>();
    const running = new Set<string>();
    // A step cannot see itself, so there its name means what it does outside.
    const scope: Scope = (name) => (running.has(name) ? undefined : fields.get(name)?.()) ?? outer(name);
    for (const { node } of pairs) {
      const { text: name } = this.readName(node.key);
      const compute = (): Values => {
        running.add(name);
        try {
          return this.evaluate(node.value, scope);
        } finally {
          running.delete(name);
        }
      };
      fields.set(name, once(compute));
    }
    return { fields, scope };
  }

  private toFunction(names: string[], body: Ast, scope: Scope): Value {
    let isRunning = false;
    const call = (args: Values[]): Values => {
      if (isRunning) return [];
      isRunning = true;
      try {
        return this.evaluate(body, (name) =>
          names.includes(name) ? (args[names.indexOf(name)] ?? []) : scope(name),
        );
      } finally {
        isRunning = false;
      }
    };
    return { kind: 'function', call };
  }

  /** `&` joins texts, lists or tables. */
  private concatenate(node: Node['ArithmeticExpression'], left: Values, right: Values): Values {
    if (String(node.operatorConstant.constantKind) !== '&') return [];
    const [tables, lists] = [only('table', [...left, ...right]), only('list', [...left, ...right])];
    const isText = only('text', [...left, ...right]).length > 0;
    if (tables.length > 0 && !isText) return [combine(tables, undefined, APPENDED)];
    if (lists.length > 0 && !isText) return [{ kind: 'list', items: lists.flatMap(({ items }) => items) }];
    const [starts = [], ends = []] = [left, right].map((side) => {
      const texts = listTexts(side);
      return texts.length > 0 ? texts : [standIn(UNKNOWN_NAME, this.readName(node))];
    });
    return starts.flatMap((start) => ends.map((end): Value => ({ kind: 'text', written: join(start, end) })));
  }

  /** What follows a value: `(…)`, `{…}`, `[…]` or `[[…]]`. */
  private access(values: Values, node: AnyNode, scope: Scope): Values {
    if (node.kind === 'InvokeExpression') {
      const args = node.content.elements.map((it) => this.evaluate(it.node, scope));
      const called = only('function', values).flatMap(({ call }) => call(args));
      return [
        ...called,
        ...only('library', values).flatMap(({ name }) => callLibrary(name, args, this.evaluation)),
      ];
    }
    if (node.kind === 'FieldProjection') {
      for (const { node: field } of node.content.elements) this.access(values, field, scope);
      return values;
    }
    if (node.kind === 'ItemAccessExpression') {
      const keys = only('record', this.evaluate(node.content, scope));
      const items = only('list', values).flatMap((list) => list.items.flat());
      return [
        ...items,
        ...only('table', values).flatMap((it) =>
          it.path ? keys.flatMap(({ fields }) => this.descend(it, fields)) : it,
        ),
      ];
    }
    if (node.kind !== 'FieldSelector') return [];
    const column = this.readName(node.content);
    return values.flatMap((value) => {
      if (value.kind === 'record') return value.fields.get(column.text)?.() ?? [];
      if (value.kind !== 'table') return [];
      if (value.path && column.text === 'Data') return value;
      this.evaluation.need({
        source: value.source,
        column,
        only: node.optionalConstant ? 'leftover' : undefined,
      });
      return value.nested?.get(column.text) ?? [];
    });
  }

  /** From a server to a database, a schema or a table. Which of them it is shows only in how it is used. */
  private descend({ path = [] }: Table, key: Map<string, () => Values>): Table[] {
    const kind = listTexts(key.get('Kind')?.())[0]?.text ?? '';
    const paths = PATH_FIELDS.reduce<Written[][]>(
      (starts, field) => {
        const value = key.get(field)?.();
        if (!value) return starts;
        const names = listTexts(value).length > 0 ? listTexts(value) : [standIn(UNKNOWN_NAME, this.code)];
        return starts.flatMap((start) => names.map((name) => [...start, name]));
      },
      [path],
    );
    return paths.map((parts) => {
      const name = parts.at(-1) ?? this.code;
      const table = standIn(
        parts
          .slice(-3)
          .map(({ text }) => text)
          .join('.'),
        name,
      );
      const names = /^(Database|Schema)$/.test(kind) ? [] : this.evaluation.withoutPlaceholders(table);
      return { kind: 'table', source: { inputs: names.map((each) => ({ table: each })) }, path: parts };
    });
  }

  /** A name or a string, less its quotes and escapes. */
  private readName({ tokenRange }: Pick<Ast, 'tokenRange'>): Written {
    const raw = slice(this.code, tokenRange.positionStart.codeUnit, tokenRange.positionEnd.codeUnit);
    if (!/^#?"/.test(raw.text)) return raw;
    return replace(slice(raw, raw.text.indexOf('"') + 1, -1), ESCAPE, ([, codes]) =>
      codes === undefined
        ? '"'
        : codes
            .split(',')
            .map((code) => ESCAPED.get(code) ?? String.fromCharCode(parseInt(code, 16)))
            .join(''),
    );
  }
}
