import fs from 'node:fs';

export const WAREHOUSE_LIST = 'src/warehouses/known.generated.ts';

/** A bundle cannot read a folder, so its files are listed when it is built. */
export function warehouseList(): string {
  const files = fs.readdirSync('src/warehouses/known').sort();
  const lines = files.map((file) => `export * from './known/${file.replace(/\.ts$/, '.js')}';\n`);
  return `// Written by \`npm run bundle\`, from the files in known/.\n${lines.join('')}`;
}
