import { wordSet } from '../support/maps.js';
import { isNumeric, Unknown, type Form, type Value } from './values.js';

// What is known of a value that is not: that it is a number, a total, or a date or a time.

const CLAUSES = wordSet('select where having qualify from by');
/** After these, a number is part of an expression, whatever the clause. */
const OPERATOR = /(?:[-+*/%=<>]|\b(?:limit|interval|offset|between|and|or|when|then|else)\s)\s*$/i;

/** A number names no column, except inside a name, or as a position after `by` or `distinct on`. */
export const NUMBER: Form = {
  substitute: {
    sql: '1',
    isNumber: true,
    fits: (before, after) =>
      !/^[\w.]/.test(after) &&
      (OPERATOR.test(before.slice(-200)) ||
        (/(?:[(,]|\bselect\s)\s*$/i.test(before.slice(-200)) && !isPosition(before))),
  },
};

function isPosition(before: string): boolean {
  const words = before.toLowerCase().match(/\w+|\S/g) ?? [];
  let closed = 0;
  const opener = words.findLast((word, index) => {
    closed = Math.max(0, closed + Number(word === ')') - Number(word === '('));
    return closed === 0 && (CLAUSES.has(word) || (word === 'on' && words[index - 1] === 'distinct'));
  });
  return opener === 'by' || opener === 'on';
}

/** The result of a query of totals, such as `max(id)`, or any part of that result. After a comparison it is a literal. */
export const TOTALS: Form = {
  substitute: {
    sql: '1',
    isNumber: true,
    fits: (before, after) =>
      !/^[\w.\0]/.test(after) && /(?:[<=]|(?<![-|])>|\bbetween\s)\s*$/i.test(before.slice(-200)),
  },
  get item() {
    return TOTALS;
  },
  member: () => TOTALS,
  call: (args) => (args.length === 0 ? TOTALS : undefined),
};

const NUMBER_FIELDS = wordSet('year month day hour minute second microsecond days seconds');
const NUMBER_METHODS = wordSet('weekday isoweekday toordinal timestamp total_seconds');
const TIME_METHODS = wordSet(
  'date datetime time timedelta today now utcnow replace astimezone combine strptime fromisoformat fromtimestamp',
);
const ONLY_DIGITS = /^(?:%-?[YymdHMSjf]|\d)+$/;

/** A date, a time or a difference of two, or the module and the classes that make them. */
export const TIME: Form = {
  call: () => TIME,
  member(name) {
    if (NUMBER_FIELDS.has(name)) return NUMBER;
    if (NUMBER_METHODS.has(name)) return { call: () => NUMBER };
    if (name !== 'strftime') return TIME_METHODS.has(name) ? TIME : undefined;
    return {
      call: ([format]) => (typeof format === 'string' && ONLY_DIGITS.test(format) ? NUMBER : undefined),
    };
  },
};

/** Says more of a result, if it is not known. */
export function withForm<T extends Value>(value: T, form: Form | undefined): T | Unknown {
  return value instanceof Unknown && form ? new Unknown(value.origin, value.key, form) : value;
}

/** The form of what arithmetic makes of two values. */
export function calculatedForm(operator: string, operands: Value[]): Form | undefined {
  const forms = operands.map((value) => (value instanceof Unknown ? value.form : isNumeric(value) && NUMBER));
  if (forms.every((form) => form === NUMBER)) return NUMBER;
  return forms.every((form) => form === TIME) && (operator === '+' || operator === '-') ? TIME : undefined;
}
