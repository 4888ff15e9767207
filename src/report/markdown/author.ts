import { markdownBlock, markdownCode, markdownSentence } from '../escape.js';
import { describeWhoIsNext } from '../failures.js';
import { planRefresh } from '../refresh.js';
import { brokenOutsideDbt, groupRemedies, listWarnedConsumers } from '../report.js';
import { listFirst, type NodeFindings } from '../words.js';
import { findingLine } from './consumers.js';
import { bullets, fold, titledBullets, type Page } from './page.js';

const MOST_OUTSIDE = 5;

/** What follows the failures: who is asked next, and what else the author could fix to spare them. */
export function afterTheFailures(page: Page): string[] {
  return [
    markdownSentence(describeWhoIsNext(page)),
    ...listConsumers(
      'These are not built by dbt, and also name what is gone:',
      brokenOutsideDbt(page),
      MOST_OUTSIDE,
      page,
    ),
  ];
}

export function warnedConsumers(page: Page): string[] {
  return listConsumers('### Who else it reaches', listWarnedConsumers(page), page.limits.changes, page);
}

export function afterMerging({ analysis, limits }: Page): string[] {
  const { command, byHand } = planRefresh(analysis);
  const blocks = [
    ...(command ? ['Run this once, before the next ordinary run:', markdownBlock('sh', command)] : []),
    ...bullets(
      listFirst(
        byHand,
        limits.changes,
        ({ name, advice }) => `${markdownCode(name)}: ${markdownSentence(advice)}`,
      ),
    ),
  ];
  return blocks.length > 0 ? ['### After merging', ...blocks] : [];
}

export function howToShipSafely(page: Page): string[] {
  return page.limits.folded > 0 ? fold('For the author: how to ship this safely', remedies(page)) : [];
}

function listConsumers(title: string, consumers: NodeFindings[], most: number, page: Page): string[] {
  const lines = listFirst(consumers, most, (consumer) => findingLine(consumer, page));
  return titledBullets(title, lines);
}

function remedies(page: Page): string[] {
  return listFirst(groupRemedies(page), Math.ceil(page.limits.folded / 10), ({ subjects, advice, yaml }) => {
    const words = `${listFirst(subjects, 3, markdownCode).join(', ')}: ${markdownSentence(advice)}`;
    return yaml ? `${words}\n\n${markdownBlock('yaml', yaml)}` : words;
  });
}
