import { markdownBlock, markdownCode, markdownLink, markdownSentence } from '../escape.js';
import { evidenceMarkdown, evidenceOf } from '../evidence.js';
import { groupRemedies, leftToFix, warnedReaders } from '../report.js';
import { describeFix, listFirst, type NodeFindings } from '../words.js';
import { findingLine } from './owners.js';
import { bullets, fold, type Page } from './page.js';

/** What the author can do: fix the readers in this pull request, or ship the change another way. */
export function forTheAuthor(page: Page): string[] {
  const listed = (title: string, readers: NodeFindings[], show: typeof fixLine): string[] =>
    readers.length > 0
      ? [title, ...bullets(listFirst(readers, page.limits.changes, (reader) => show(reader, page)))]
      : [];
  return [
    ...listed('### For the author: left to fix', leftToFix(page), fixLine),
    ...listed('### Who else it reaches', warnedReaders(page), findingLine),
    ...(page.limits.folded > 0 ? fold('For the author: how to ship this safely', remedies(page)) : []),
  ];
}

function fixLine(reader: NodeFindings, { analysis, urlOf }: Page): string {
  const { file, name } = reader.node;
  const url = file === undefined ? undefined : urlOf?.({ file, side: 'head' });
  return `${markdownLink(markdownCode(file ?? name), url)} ${markdownSentence(describeFix(reader, analysis))}${evidenceMarkdown(evidenceOf(reader), { urlOf })}`;
}

function remedies(page: Page): string[] {
  return listFirst(groupRemedies(page), Math.ceil(page.limits.folded / 10), ({ subjects, advice, yaml }) => {
    const words = `${listFirst(subjects, 3, markdownCode).join(', ')}: ${markdownSentence(advice)}`;
    return yaml ? `${words}\n\n${markdownBlock('yaml', yaml)}` : words;
  });
}
