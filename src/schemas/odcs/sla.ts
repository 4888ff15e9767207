import { quote } from '../../model/change.js';
import { readDate } from '../../model/date.js';
import { isFields, asText } from '../../support/json.js';
import { toMap } from '../../support/maps.js';
import type { SchemaDifference, Sunset } from '../common/contract.js';
import { canonical, judgedSetting, unjudged } from '../common/keywords.js';
import { pairBy } from '../common/pairing.js';
import type { DocumentPart } from '../common/document-part.js';
import { readAmount, timeOfDay, type Amount } from './amount.js';
import type { Table } from './read.js';

interface Promised {
  /** In lower case, with no separators. */
  property: string;
  written: string;
  /** The column and the driver that it is for. */
  scope: string;
  value: string;
  at: DocumentPart;
}

const SYNONYMS = toMap({
  ...{ ly: 'latency', freshness: 'latency', fy: 'frequency', re: 'retention', av: 'availability' },
  ...{ th: 'throughput', er: 'errorrate', ga: 'generalavailability', es: 'endofsupport', el: 'endoflife' },
  ...{ td: 'timetodetect', tn: 'timetonotify', tr: 'timetorepair' },
});
const LESS_IS_BETTER =
  /latency|freshness|frequency|delay|lag$|staleness|errorrate|^timeto|^timeofavailability|^generalavailability/;
const MORE_IS_BETTER = /^availability|retention|throughput|uptime|completeness|^endofsupport/;

export function endOfLife(table: Table): Sunset | undefined {
  const promise = listPromises(table).find(({ property }) => property === 'endoflife');
  return promise && { date: promise.value, at: promise.at };
}

export function slaChanges(before: Table, after: Table): SchemaDifference[] {
  const [olds = [], news = []] = [before, after].map((table) =>
    listPromises(table).filter(({ property }) => property !== 'endoflife'),
  );
  const { pairs, removed, added } = pairBy(
    olds,
    news,
    (it) => `${it.property} ${it.scope} ${it.value}`,
    (it) => `${it.property} ${it.scope}`,
    (it) => it.property,
  );
  return [
    ...pairs.flatMap(([old, now]) => promiseChange(old, now)),
    ...removed.map(({ written, property, value, at }): SchemaDifference => ({
      rule: 'sla-loosened',
      says: `no longer promises a ${quote(written)} of ${quote(value)}`,
      before: `${property}: ${measured(property, value)}`,
      at,
      gone: true,
    })),
    ...added.flatMap(({ written, value, at }) =>
      judgedSetting('constraint-added', written, undefined, value, at),
    ),
  ];
}

function promiseChange(old: Promised, now: Promised): SchemaDifference[] {
  const { property, written, at } = now;
  const [from, to] = [old, now].map(({ value }) => measure(property, value));
  const direction = LESS_IS_BETTER.test(property) ? 1 : MORE_IS_BETTER.test(property) ? -1 : 0;
  if (from && from.unit === to?.unit && from.number === to.number) return [];
  if (!from || from.unit !== to?.unit || direction === 0) return unjudged(written, old.value, now.value, at);
  const isLooser = (to.number - from.number) * direction > 0;
  return [
    {
      rule: isLooser ? 'sla-loosened' : 'constraint-added',
      says: `${isLooser ? 'loosens' : 'tightens'} its ${quote(written)} from ${quote(old.value)} to ${quote(now.value)}`,
      before: `${property}: ${measured(property, old.value)}`,
      after: `${property}: ${measured(property, now.value)}`,
      at,
    },
  ];
}

function measure(property: string, value: string): Amount | undefined {
  const { day } = readDate(value);
  if (day !== undefined) return { number: Date.parse(day), unit: 'date' };
  return timeOfDay(value) ?? readAmount(value, property === 'retention');
}

function measured(property: string, value: string): string {
  const amount = measure(property, value);
  return readDate(value).day ?? (amount ? `${amount.number} ${amount.unit}`.trim() : value);
}

/** Those for this table, and those that name no table of the contract. */
function listPromises({ contract, at: table, name }: Table): Promised[] {
  const listNames = (at: DocumentPart | undefined): (string | undefined)[] => [
    at?.text('name'),
    at?.text('physicalName'),
  ];
  const isAbout = (element: string, names: (string | undefined)[]): boolean =>
    element
      .split(',')
      .some((part) =>
        names.some((one) => one && `${part.trim()}.`.toLowerCase().startsWith(`${one.toLowerCase()}.`)),
      );
  const everyName = contract.at('schema').items().flatMap(listNames);
  return ['slaProperties', 'sla']
    .map((key) => contract.at(key))
    .flatMap((list) => [
      ...list.items().map((at) => readPromise(at.text('property') ?? '', at)),
      ...list.keys().map((key) => readPromise(key, list.at(key))),
    ])
    .filter(({ at }) => {
      const element = at.text('element') ?? '';
      return isAbout(element, [name, ...listNames(table)]) || !isAbout(element, everyName);
    });
}

function readPromise(written: string, at: DocumentPart): Promised {
  const plain = written.toLowerCase().replace(/[^a-z]/g, '');
  const value = isFields(at.value) && at.has('value') ? at.get('value') : at.value;
  return {
    property: SYNONYMS.get(plain) ?? plain,
    written,
    scope: `${at.text('element') ?? ''} ${at.text('driver') ?? ''}`.toLowerCase(),
    value: `${asText(value) ?? canonical(value)} ${at.text('unit') ?? ''}`.trim(),
    at,
  };
}
