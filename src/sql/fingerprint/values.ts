import type { Warehouse } from '../../warehouses/warehouse.js';
import type { CallValue, Column, Passed, Step, Value } from '../bind/bound.js';
import type { Expression } from '../plan/plan.js';
import { printCall } from './calls.js';
import { identify, listIds } from './id.js';
import { RowPrints } from './rows.js';

/** What a value computes, with every alias and CTE seen through. */
export interface Fingerprint {
  /** Over the same rows, equal ids mean equal values. */
  id: string;
  /** It is null wherever an outer join finds no row, as a table's column is and `coalesce(…)` of one is not. */
  isColumn?: boolean;
  /** To say what changed: where it was last computed, and from what. */
  written?: Expression;
  inputs?: Fingerprint[];
  /** For an AND or an OR: all of its operands, so that brackets among them mean nothing. */
  chain?: { operator: string; operands: Fingerprint[] };
}

/** What a table or its column is identified by, where that is not its id or its name. */
export interface FormerNames {
  tableKey?(table: string): string;
  formerName?(table: string, column: string): string | undefined;
}

/** Stands for a value that needs its own result, as an aggregate in WHERE would. That is not valid SQL. */
const ITSELF: Fingerprint = { id: 'itself' };

/** The fingerprints of a bound query's values and rows. Each is worked out when first needed. */
export class Fingerprints {
  readonly rows = new RowPrints(this);
  private readonly prints = new Map<Value, Fingerprint>();

  constructor(
    private readonly warehouse: Warehouse,
    private readonly names: FormerNames = {},
  ) {}

  print(value: Value): Fingerprint {
    let print = this.prints.get(value);
    if (print) return print;
    this.prints.set(value, ITSELF);
    try {
      this.prints.set(value, (print = this.compute(value)));
      return print;
    } finally {
      // One that ran out of stack must not pass for done when another pass asks.
      if (!print) this.prints.delete(value);
    }
  }

  printAll(values: Value[]): Fingerprint[] {
    return values.map((value) => this.print(value));
  }

  /** Whether anything that was asked for so far is computed from it. */
  isUsed(value: Value): boolean {
    return this.prints.has(value);
  }

  tableKey(table: string): string {
    return this.names.tableKey?.(table) ?? table;
  }

  /** Of a column and its name, or of unknown columns whichever of them are left out. */
  columnId({ name, value, unknown }: Column): string {
    return identify(name, this.print(value).id, unknown?.pattern?.source);
  }

  /** For the columns as a whole, with their names and in their order. */
  rowId(columns: Column[]): string {
    return identify(columns.map((column) => [this.columnId(column), column.unknown?.except.toSorted()]));
  }

  private compute(value: Value): Fingerprint {
    switch (value.kind) {
      case 'literal':
        return { id: identify(value.type, value.value), written: value };
      case 'column': {
        const { table, name } = value;
        const key = this.tableKey(table);
        const id = name === undefined ? key : identify(key, this.names.formerName?.(table, name) ?? name);
        return { id, isColumn: true };
      }
      case 'reference': {
        const target = this.print(value.target);
        return target.written ? target : { ...target, written: value.written };
      }
      case 'call':
        return this.computeCall(value);
      case 'passed':
        return this.computePassed(value);
      case 'field': {
        const of = this.print(value.of);
        const id = identify('field', of.id, value.name, value.detail ?? '');
        return {
          id,
          isColumn: of.isColumn,
          written: value.written,
          inputs: value.isPicked ? undefined : [of],
        };
      }
      case 'row': {
        const inputs = this.printAll(value.columns.map((column) => column.value));
        return {
          id: identify(value.written?.kind === 'struct', this.rowId(value.columns)),
          written: value.written,
          inputs,
        };
      }
      case 'subquery': {
        const { relation, written } = value;
        const { id, order } = this.rows.print(relation.rows);
        const values = (): unknown[] =>
          relation.columns.map((it) => (it.unknown ? this.rowId([it]) : this.print(it.value).id));
        return {
          id: written.exists ? identify('exists', id) : identify('subquery', id, values(), order),
          written,
        };
      }
      case 'either': {
        const inputs = this.printAll(value.values);
        const isOne = inputs.every(({ id }) => id === inputs[0]?.id);
        return (isOne && inputs[0]) || { id: identify('either', listIds(inputs)), inputs };
      }
      case 'merged':
        return this.computeMerged(value);
      case 'element':
        return { id: this.stepId(value.step), isColumn: true, inputs: [this.print(value.of)] };
      case 'recursive':
        return { id: identify(this.stepId(value.step), value.place), isColumn: true };
      case 'opaque': {
        const { label, step, written } = value;
        const inputs = this.printAll(value.inputs);
        const id = identify(label, step && this.stepId(step), listIds(inputs));
        return { id, isColumn: step !== undefined, written, inputs: written && inputs };
      }
    }
  }

  private stepId(step: Step | undefined): string {
    return step ? this.rows.print(step).id : '';
  }

  private computeCall({ written, args, stages, isWindowed }: CallValue): Fingerprint {
    const isAggregate = written.role === 'aggregate' || written.role === 'collector';
    const order = (): string | undefined => stages && this.rows.print(stages.input).order;
    let over: unknown;
    if (written.name === 'over') over = [this.stepId(stages?.beforeWindows), order()];
    else if (isAggregate && isWindowed) over = 'window';
    else if (isAggregate) over = [this.stepId(stages?.grouped), written.role === 'collector' && order()];
    // `current_date` may be a column's name too, but only in quotes.
    const print = printCall(
      written,
      this.printAll(written.detail === 'bare' ? [] : args),
      this.warehouse,
      over,
    );
    print.written = written;
    return print;
  }

  private computePassed({ value, through }: Passed): Fingerprint {
    const print = this.print(value);
    const tagged = (tag: unknown, isColumn = true): Fingerprint => ({
      id: identify(tag, print.id),
      isColumn,
      written: print.written,
      inputs: print.inputs,
    });
    switch (through.kind) {
      case 'outer query':
        return tagged(through.depth);
      case 'right side': {
        const tag = this.rows.copyTag(through.step);
        return tag === undefined ? print : tagged(tag, print.isColumn === true);
      }
      case 'outer join':
        return print.isColumn ? print : tagged(['outer', this.stepId(through.step)]);
      case 'subtotals':
        return tagged(this.stepId(through.step));
      case 'label':
        return tagged([through.label, listIds(this.printAll(through.values))]);
      case 'position':
      case 'doubt':
        return print;
    }
  }

  private computeMerged({ step, place, inputs: values }: Value & { kind: 'merged' }): Fingerprint {
    const order = step.kind === 'set' ? this.rows.sortBranches(step) : [...values.keys()];
    const inputs = order.map((branch) => this.print(values[branch] as Value));
    // Where columns are unknown, so is which ones meet.
    const isOpen =
      step.match === 'position' && step.branches?.some((columns) => columns.some((it) => it.unknown));
    const whole = isOpen ? step.branches?.map((columns) => this.rowId(columns)) : undefined;
    const ownPlace = isOpen || step.kind !== 'set' ? place : undefined;
    return { id: identify(this.stepId(step), listIds(inputs), whole, ownPlace), isColumn: true, inputs };
  }
}
