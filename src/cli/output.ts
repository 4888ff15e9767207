import path from 'node:path';
import { plain } from '../report/escape.js';
import { renderJson } from '../report/json.js';
import { renderMarkdown } from '../report/markdown/render.js';
import { toVerdict, type Report } from '../report/report.js';
import type { ShowFile } from '../report/terminal-failures.js';
import { painter, renderText, type Paint } from '../report/terminal.js';

export const REPORT_FORMATS = ['text', 'json', 'markdown'] as const;
export const REPORT_EXIT_CODES = 'Exit codes: 0 passes, 1 would fail or needs a yes, 2 is an error.';

/** Prints the report, and gives the exit code. */
export async function printReport(
  report: Report,
  format: (typeof REPORT_FORMATS)[number] = 'text',
  root = '.',
): Promise<number> {
  const renderers = {
    text: () => [renderText(report, terminalPaint(), fromCurrentFolder(root))],
    json: () => renderJson(report),
    markdown: () => [renderMarkdown(report, {})],
  };
  // Without the wait, a pipe would keep every piece in memory.
  for (const piece of renderers[format]()) await new Promise((done) => process.stdout.write(piece, done));
  return toVerdict(report) === 'pass' ? 0 : 1;
}

export function fromCurrentFolder(root: string): ShowFile {
  return (file) => path.relative('.', path.join(root, file));
}

export function terminalPaint(stream: NodeJS.WriteStream = process.stdout): Paint {
  return painter(stream.isTTY && stream.hasColors());
}

/** On standard error, so that the result can be piped. */
export function printProgress(line: string): void {
  process.stderr.write(`${plain(line)}\n`);
}

/** One line that the next replaces. Only a terminal gets it. */
export function printStatus(line: string): void {
  const { stderr } = process;
  if (stderr.isTTY) stderr.write(`\r\x1b[K${plain(line).slice(0, (stderr.columns || 80) - 1)}`);
}
