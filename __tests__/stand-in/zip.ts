import { gzipSync } from 'node:zlib';

const u16 = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
const u32 = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);

const VERSION = 20;
const UTF8_NAMES = 0x800;
const DEFLATE = 8;
const FIRST_DOS_DATE = 0x21;

export function zip(files: Record<string, string | Buffer>): Buffer {
  let entries = Buffer.alloc(0);
  let directory = Buffer.alloc(0);
  for (const [file, content] of Object.entries(files)) {
    const name = Buffer.from(file);
    // A gzip file is a 10-byte header, then the deflated data, checksum and size that a zip needs too.
    const gzip = gzipSync(content);
    const data = gzip.subarray(10, -8);
    const header = Buffer.concat([
      u16(VERSION, UTF8_NAMES, DEFLATE, 0, FIRST_DOS_DATE),
      gzip.subarray(-8, -4),
      u32(data.length),
      gzip.subarray(-4),
      u16(name.length, 0),
    ]);
    const record = [u32(0x02014b50), u16(VERSION), header, u16(0, 0, 0), u32(0, entries.length), name];
    directory = Buffer.concat([directory, ...record]);
    entries = Buffer.concat([entries, u32(0x04034b50), header, name, data]);
  }
  const count = Object.keys(files).length;
  const end = [u32(0x06054b50), u16(0, 0, count, count), u32(directory.length, entries.length), u16(0)];
  return Buffer.concat([entries, directory, ...end]);
}
