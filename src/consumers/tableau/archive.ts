import { unifyLineEnds } from '../../jinja/line-ends.js';
import { errorMessage } from '../../support/error.js';
import { decodeText } from '../../support/text.js';
import type { ConsumerFile } from '../reader.js';

const MAX_UNZIPPED_BYTES = 50 * 2 ** 20;

export function isZipped(path: string): boolean {
  return /\.(twb|tds)x$/i.test(path);
}

/** The file with the text of the workbook or the data source in it, or else why that cannot be had. Nothing else is unpacked. */
export async function unzip(file: ConsumerFile): Promise<ConsumerFile | string> {
  if (!file.readArchive) return file;
  const { unzipSync } = await import('fflate');
  const extension = file.path.slice(-5, -1).toLowerCase();
  let size: number | undefined;
  try {
    const [bytes] = Object.values(
      unzipSync(file.readArchive() ?? new Uint8Array(), {
        filter({ name, originalSize }) {
          if (size !== undefined || !name.toLowerCase().endsWith(extension) || name.startsWith('__MACOSX/'))
            return false;
          size = originalSize;
          return size <= MAX_UNZIPPED_BYTES;
        },
      }),
    );
    if (!bytes)
      return size ? `its ${extension} is larger than the limit of 50 MiB` : `it holds no ${extension}`;
    // No line of an archive can be linked to.
    return { ...file, text: unifyLineEnds(decodeText(bytes)), findPlace: () => file.findPlace(1) };
  } catch (error) {
    return `it cannot be unzipped (${errorMessage(error)})`;
  }
}
