export type Expression =
  | { kind: 'literal'; value: string | number | boolean | null }
  | { kind: 'name'; name: string }
  | { kind: 'list' | 'tuple'; items: Expression[] }
  | { kind: 'dict'; entries: [Expression, Expression][] }
  | { kind: 'attribute'; of: Expression; name: string }
  | { kind: 'item'; of: Expression; key: Expression }
  | { kind: 'slice'; of: Expression; bounds: (Expression | undefined)[] }
  | { kind: 'call'; callee: Expression; args: Argument[] }
  | { kind: 'test'; of: Expression; name: string; args: Argument[] }
  | { kind: 'filter'; of: Expression; filter: Filter }
  | { kind: 'not'; of: Expression }
  | { kind: 'and' | 'or'; left: Expression; right: Expression }
  | { kind: 'arithmetic' | 'comparison'; operator: string; left: Expression; right: Expression }
  | { kind: 'choice'; test: Expression; then: Expression; otherwise?: Expression };

export interface Argument {
  name?: string;
  /** `*list` or `**dict`. */
  spread?: '*' | '**';
  value: Expression;
}

export interface Filter {
  name: string;
  args: Argument[];
}

export interface MacroDefinition {
  name: string;
  parameters: { name: string; fallback?: Expression }[];
  body: Statement[];
}

export interface Loop {
  kind: 'for';
  target: Expression;
  items: Expression;
  test?: Expression;
  body: Statement[];
  otherwise: Statement[];
}

export type Statement =
  | { kind: 'text'; text: string }
  | { kind: 'print' | 'do'; value: Expression }
  | { kind: 'if'; test: Expression; body: Statement[]; otherwise: Statement[] }
  | Loop
  | { kind: 'break' | 'continue' }
  | { kind: 'set'; target: Expression; value: Expression }
  /** `{% set x %}…{% endset %}`, or with no target `{% filter %}`. */
  | { kind: 'capture'; target?: Expression; filters: Filter[]; body: Statement[] }
  | { kind: 'with'; bindings: [Expression, Expression][]; body: Statement[] }
  | { kind: 'macro'; macro: MacroDefinition }
  | { kind: 'call'; callee: Expression; args: Argument[]; caller: MacroDefinition };
