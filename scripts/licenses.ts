import fs from 'node:fs';

/** The licences of the packages that the bundles' inputs come from. */
export function licensesOf(inputs: string[]): string {
  const folders = new Set(
    inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
  );
  const notices = [...folders].map((folder) => {
    const { name, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8')) as Record<
      string,
      string
    >;
    const file = fs
      .readdirSync(folder)
      .sort()
      .find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? fs.readFileSync(`${folder}/${file}`, 'utf8').replaceAll('\r', '').trim() : '';
    return `${name ?? folder} (${license ?? 'no licence stated'})\n\n${text}\n`;
  });
  return [...new Set(notices)].sort().join(`\n${'-'.repeat(80)}\n\n`);
}
