import {
  compareFormulas,
  readFormulas,
  UNKNOWN_FORMULA,
  type Formula,
  type Likeness,
} from '../../sql/formula.js';
import { isTypedAlike, lowerCaseNames, outputValue } from '../../sql/outputs.js';
import { withinStack } from '../../support/error.js';
import { once, recentlyCached, remembered } from '../../support/maps.js';
import type { ModelAnalyzer } from '../analyzer/analyzer.js';
import type { SqlPair } from '../pairing/sql-pair.js';
import type { DbtNode } from '../project.js';

/** The formulas of one side's columns, with the models above them seen through as far as `isOpened` says. */
export class ModelFormulas {
  private readonly formulas = new Map<string, Formula>();

  constructor(
    private readonly analyzer: ModelAnalyzer,
    private readonly isOpened: (id: string) => boolean,
  ) {}

  /** By the column's name in lower case. */
  find(node: DbtNode, column: string): Formula {
    return withinStack(() => this.compute(node, column), UNKNOWN_FORMULA);
  }

  /** One for each way in which the model compiles. Each holds a bound query, so few are kept. */
  private readonly readers = recentlyCached((node: DbtNode) => {
    const { variants, doubt } = this.analyzer.readSql(node);
    return (doubt ? [undefined] : variants).map((variant) => {
      const bound = variant && this.analyzer.bound(node, variant.query);
      const read = bound && readFormulas(bound, (table, name) => this.findInput(node, table, name));
      return (column: string): Formula => {
        const value = bound && outputValue(bound.columns, column);
        return (value && read?.(value)) ?? UNKNOWN_FORMULA;
      };
    });
  }, 16);

  private compute(node: DbtNode, column: string): Formula {
    return remembered(this.formulas, `${node.id} ${column}`, () => {
      const args = this.readers(node).map((read) => read(column));
      return args.length === 1 && args[0] ? args[0] : { kind: 'any', args };
    });
  }

  private findInput(consumer: DbtNode, table: string, name: string): Formula {
    const parent = this.analyzer.project.nodes.get(table);
    return parent?.kind === 'model' && parent.code && parent !== consumer && this.isOpened(table)
      ? this.compute(parent, name)
      : { kind: 'column', table, name, names: [] };
  }
}

/** Compares how a column is computed on each side, reading no more models than it must. */
export class ColumnValues {
  constructor(private readonly sql: SqlPair) {
    this.isRecomputed = sql.passDown((node, isAbove) => isAbove || computesOtherwise(node, sql));
  }

  /** Each side down to its sources. */
  private readonly whole = once(() => this.open(() => true));
  private readonly near = once(() => this.open(this.isRecomputed));

  compare(base: DbtNode, from: string, head: DbtNode, to = from): Likeness {
    const compareIn = ([before, after]: [ModelFormulas, ModelFormulas]): Likeness =>
      withinStack(() => compareFormulas(before.find(base, from), after.find(head, to)), 'unknown');
    return compareIn(this.near()) === 'same' ? 'same' : compareIn(this.whole());
  }

  /** By a model's id: whether it, or one above it, is edited so that it may compute a column in another way. */
  readonly isRecomputed: (id: string) => boolean;

  private open(isOpened: (id: string) => boolean): [ModelFormulas, ModelFormulas] {
    return [new ModelFormulas(this.sql.base, isOpened), new ModelFormulas(this.sql.head, isOpened)];
  }
}

function computesOtherwise(node: DbtNode, sql: SqlPair): boolean {
  const before = node.code && sql.isEdited(node) ? sql.findPredecessor(node) : undefined;
  if (!before?.code) return false;
  const [old, now] = [sql.base.findOutputs(before), sql.head.findOutputs(node)];
  const had = lowerCaseNames(old);
  return ![...lowerCaseNames(now)].every((name) =>
    had.has(name) ? isTypedAlike(old, now, name) : old.isComplete,
  );
}
