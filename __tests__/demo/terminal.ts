/** Shows the gate's comment in a terminal roughly as GitHub would, with its folds closed. */
const CODES = { bold: 1, dim: 2, green: 32, yellow: 33, cyan: 36 };
const WIDTH = 100;
const isColoured = process.stdout.isTTY && !process.env.NO_COLOR;

export const paint = (style: keyof typeof CODES, text: string) =>
  isColoured ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text;

/** A table is too wide for a terminal: each row becomes its first cell, with the others below it. */
function unfoldTable(table: string) {
  const [header = [], , ...rows] = table
    .trimEnd()
    .split('\n')
    .map((row) => row.slice(2, -2).split(' | '));
  const blocks = rows.map(([first = '', ...cells]) => {
    if (header[0] !== '') {
      const lines = [cells[0]?.replaceAll('<br>', ' '), ...cells.slice(1).join('<br>').split('<br>')];
      return [first.replaceAll('<br>', ' '), ...lines].join('\n    ');
    }
    const [change = '', before, after] = cells;
    return `${first} ${change.replaceAll('<br>', '\n    ')}\n    before: ${before}, after: ${after}`;
  });
  return `${blocks.join('\n')}\n`;
}

function wrap(line: string) {
  const indent = ' '.repeat(/^[ -]*/.exec(line)![0].length);
  const pieces = line.match(RegExp(`.{1,${WIDTH}}(?: |$)|\\S+`, 'g')) ?? [];
  return pieces.map((piece) => piece.trimEnd()).join(`\n${indent}`);
}

export function forTerminal(markdown: string) {
  return markdown
    .replace(/<!--.*?-->|\u200B|\\(?=[_*[\]])/gs, '')
    .replace(/```mermaid.*?```\n/gs, '(GitHub draws a diagram here.)')
    .replace(/<details><summary>(.*?)<\/summary>.*?<\/details>\n/gs, '▸ $1')
    .replace(/\[([^\]]*)\]\(\S+?\)/g, '$1')
    .replace(/(^\|.*\n)+/gm, unfoldTable)
    .replace(/<sub>(.*?)<\/sub>/g, '($1)')
    .replace(/^.+$/gm, wrap)
    .replace(/^#+ (.*)/gm, (_, title) => paint('bold', title))
    .replace(/\*\*(.*?)\*\*/gs, (_, text) => paint('bold', text))
    .replace(/`(.*?)`/gs, (_, code) => paint('cyan', code))
    .trim();
}
