import { prose } from '../../model/text.js';
import { asFields, isFields } from '../../support/json.js';
import { wordSet } from '../../support/maps.js';
import type { SchemaDifference } from '../common/contract.js';
import { canonical, quoteShort } from '../common/keywords.js';
import { pairBy } from '../common/pairing.js';
import type { DocumentPart } from '../common/document-part.js';

/** What a rule says about itself, as opposed to what it checks. */
const REMARKS = wordSet(`
  id name description dimension businessImpact method tags type schedule scheduler
  customProperties authoritativeDefinitions`);

/** Compares the `quality` of a contract, a table or a property. */
export function qualityChanges(before: DocumentPart, after: DocumentPart): SchemaDifference[] {
  const { pairs, removed, added } = pairBy(
    listRules(before.at('quality')),
    listRules(after.at('quality')),
    describeCheck,
    readName,
  );
  return [
    ...pairs
      .filter(([old, now]) => describeCheck(old) !== describeCheck(now))
      .map(([old, now]): SchemaDifference => ({
        rule: 'quality-rule-removed',
        says: `has its quality rule ${quoteShort(readName(old))} replaced by one that checks something else`,
        before: describeCheck(old),
        after: describeCheck(now),
        at: now,
      })),
    ...removed.map((at): SchemaDifference => ({
      rule: 'quality-rule-removed',
      says: `loses the quality rule ${quoteShort(readName(at))}`,
      before: describeCheck(at),
      at,
      gone: true,
    })),
    ...added.map((at): SchemaDifference => ({
      rule: 'constraint-added',
      says: `gains the quality rule ${quoteShort(readName(at))}`,
      after: describeCheck(at),
      at,
    })),
  ];
}

/** One rule or a list of them. */
export function listRules(quality: DocumentPart): DocumentPart[] {
  if (quality.value === undefined || quality.value === null) return [];
  return Array.isArray(quality.value) ? quality.items() : [quality];
}

/** ODCS 3.1 renamed `rule` to `metric`. A rule in words is its description. */
function describeCheck(rule: DocumentPart): string {
  const settings = Object.entries(asFields(rule.value)).filter(([key]) => !REMARKS.has(key));
  const check = Object.fromEntries(settings.map(([key, value]) => [key === 'rule' ? 'metric' : key, value]));
  const text = settings.length > 0 ? canonical(check) : (rule.text('description') ?? readName(rule));
  return prose(text.replace(/\\[nrt]/g, ' ')).replaceAll(' "', '"');
}

export function readName(rule: DocumentPart): string {
  if (!isFields(rule.value)) return typeof rule.value === 'string' ? rule.value : canonical(rule.value);
  return (
    ['id', 'name', 'metric', 'rule', 'description', 'query'].map((key) => rule.text(key)).find(Boolean) ??
    canonical(rule.value)
  );
}
