import { quote } from '../../model/change.js';
import { cached, wordSet } from '../../support/maps.js';
import { NUMBER_FAMILIES } from '../../warehouses/types/inferred.js';
import type { WrongTypes } from '../../warehouses/wrong-types.js';
import type { Column, Value } from '../bind/bound.js';
import { listParts } from '../bind/expression.js';
import { findRoot } from '../bind/values.js';
import { printExpression } from '../meaning/print.js';
import { findTableColumn } from '../outputs.js';
import type { Query } from '../query.js';
import { createFamilyLookup, FITS_ALL, isAmong, type Families, type FamilyLookup } from './families.js';
import { findByWords, findFirstSpan, listSpans, type CheckedQuery, type Mistake } from './mistake.js';
import { describeTypedUse, identifyUse, listTypedUses, type TypedUse } from './typed-uses.js';

/** An operand that the warehouse refuses, and those beside which it does. */
interface Refusal {
  blamed: Value;
  others: Value[];
  isMix: boolean;
}

/** Each of these may stand in a chain, of which the left side is all that comes before. */
const CHAINED = wordSet('add sub mul');
const LONGEST_QUOTED = 80;

function readTypes(list: string): Families {
  return list.match(/\w+/g)?.flatMap((word) => (word === 'number' ? NUMBER_FAMILIES : word)) ?? [];
}

/** What the warehouse refuses in a use of this name. */
function findRules(name: string, { mixes, calls }: WrongTypes): Record<'mixes' | 'calls', Families[][]> {
  return {
    mixes: mixes
      .filter(([names]) => names.some((each) => each === name))
      .map(([, kinds]) => kinds.split(',').map(readTypes)),
    calls: calls
      .filter(([names]) => names.includes(name) && wordSet(names).has(name))
      .map(([, ...lists]) => lists.map(readTypes)),
  };
}

/** Known types where the warehouse will not take them. */
export function checkTypes(checked: CheckedQuery): Mistake[] {
  const { query, bound, isUseOld } = checked;
  const { wrongTypes } = query.warehouse;
  if (!wrongTypes) return [];
  const rulesFor = cached((name: string) => findRules(name, wrongTypes));
  const lookUp = createFamilyLookup(bound.types, query.warehouse);
  const found = listTypedUses(bound).flatMap((use) => {
    const { mixes, calls } = rulesFor(use.name);
    if (mixes.length + calls.length === 0 || isUseOld?.(identifyUse(use, bound))) return [];
    const [refusal] = [
      ...mixes.flatMap((each) => checkMix(use, each, lookUp) ?? []),
      ...calls.flatMap((pattern) => checkCall(use, pattern, lookUp) ?? []),
    ];
    return refusal ? { use, refusal } : [];
  });
  // What is computed from a refused value has no type to be refused for.
  const refused = new Set<unknown>(found.map(({ use }) => use.within));
  const follows = ({ use }: (typeof found)[number]): boolean =>
    listParts(listParts(use.operands).map(findRoot)).some((part) => part !== use.within && refused.has(part));
  return found
    .filter((each) => !follows(each))
    .map(({ use, refusal }) => describe(use, refusal, lookUp, query));
}

/** An operand of no listed kind may be one to which all the others can be turned, so it ends the check. */
function checkMix(
  { name, operands }: TypedUse,
  kinds: Families[],
  lookUp: FamilyLookup,
): Refusal | undefined {
  const seen: { operand: Value; fits: Families[] }[] = [];
  // A text literal that is compared with several values may be read anew for each.
  const first = findRoot(operands[0] as Value);
  if (
    operands.length > 2 &&
    /^(equal|order)$/.test(name) &&
    first.kind === 'literal' &&
    /string|null/.test(first.type)
  )
    return undefined;
  for (const operand of operands) {
    const families = lookUp(operand);
    if (families === FITS_ALL) continue;
    const fits = kinds.filter((kind) => families?.some((family) => kind.includes(family)));
    if (!families?.every((family) => fits.some((kind) => kind.includes(family)))) return undefined;
    seen.push({ operand, fits });
  }
  for (const { operand, fits } of seen) {
    const other = seen.find((each) => !each.fits.some((kind) => fits.includes(kind)));
    if (other) return { blamed: other.operand, others: [operand], isMix: true };
  }
  return undefined;
}

function checkCall(
  { name, operands }: TypedUse,
  pattern: Families[],
  lookUp: FamilyLookup,
): Refusal | undefined {
  const isIn = (value: Value | undefined, types: Families): boolean => isAmong(value && lookUp(value), types);
  const calls = CHAINED.has(name)
    ? operands.slice(1).map((right, index) => [operands[index] as Value, right])
    : [operands];
  for (const [index, args] of calls.entries()) {
    // Only a chain of numbers is sure to have the type of its last link.
    const isLeftKnown =
      index === 0 ||
      (pattern[0]?.includes('integer') &&
        operands.slice(0, index + 1).every((it) => isIn(it, NUMBER_FAMILIES)));
    if (pattern[0]?.length && !isLeftKnown) continue;
    if (!pattern.every((types, place) => types.length === 0 || isIn(args[place], types))) continue;
    const judged = args.filter((_, place) => pattern[place]?.length && !(name === 'cast' && place > 0));
    return { blamed: judged.at(-1) as Value, others: judged.slice(0, -1), isMix: false };
  }
  return undefined;
}

function describe(
  use: TypedUse,
  { blamed, others, isMix }: Refusal,
  lookUp: FamilyLookup,
  query: Query,
): Mistake {
  const { name, operands, within, columns } = use;
  const involved = [...others, blamed];
  const findOperandColumn = (value: Value): Column | undefined => columns?.[operands.indexOf(value)];
  const typed = involved.map((value) => {
    const text = findOperandColumn(value)?.written ?? printValue(value);
    const type = nameFamilies(lookUp(value) ?? []);
    return `${text === undefined ? 'a value' : quote(shorten(text))} is ${type}`;
  });
  const text = describeTypedUse(use);
  const cause = columns
    ? `${typed[0] ?? ''} in one branch, and ${typed[1] ?? ''} in another`
    : typed.join(' and ');
  const problem =
    name === 'condition'
      ? 'A condition must be a boolean'
      : columns
        ? `The branches of its ${quote(text)} have types that do not go together`
        : isMix
          ? `${quote(shorten(text))} has types that do not go together`
          : `${quote(shorten(text))} has a type that this warehouse does not take there`;
  const [column, otherColumn] = [blamed, ...others].flatMap((value) => findTableColumn(value)?.name ?? []);
  const own = findOperandColumn(blamed);
  const spans = [
    own && !own.isStarred ? own.span : undefined,
    findFirstSpan([blamed]),
    findFirstSpan(others),
  ];
  const whole = typeof within === 'string' ? operands : [within];
  return {
    kind: 'wrong-type',
    subject: `${text} ${involved.map((value) => findOperandColumn(value)?.name ?? printValue(value)).join()}`,
    column,
    otherColumn,
    spans: listSpans(involved.flatMap((value) => [value, findRoot(value)])),
    message: `${problem}: ${cause}.`,
    span:
      spans.find((span) => span) ??
      findFirstSpan(whole) ??
      findByWords(columns ? blamed : (whole[0] ?? blamed), query),
  };
}

function printValue(value: Value): string | undefined {
  const written = value.kind === 'literal' ? value : 'written' in value ? value.written : undefined;
  return written && printExpression(written);
}

function shorten(text: string): string {
  return text.length > LONGEST_QUOTED ? `${text.slice(0, LONGEST_QUOTED)}…` : text;
}

function nameFamilies(families: Families): string {
  const [first = ''] = families;
  if (first === 'text') return first;
  if (families.length > 1 && isAmong(families, NUMBER_FAMILIES)) return 'a number';
  return families.map((family) => `${/^[aeio]/.test(family) ? 'an' : 'a'} ${family}`).join(' or ');
}
