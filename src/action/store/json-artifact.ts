import fs from 'node:fs';
import path from 'node:path';
import type { Api } from '../../github/api.js';
import { DamagedArtifactError, downloadArtifact, type RunArtifact } from '../../github/artifacts.js';
import type { Upload } from '../../github/upload.js';
import { withScratch } from '../../sources/scratch.js';

const MOST_BYTES = 256 * 2 ** 20;

export function saveJson(upload: Upload, name: string, file: string, value: object): Promise<void> {
  return withScratch((scratch) => {
    fs.writeFileSync(path.join(scratch, file), JSON.stringify(value));
    return upload(name, path.join(scratch, file));
  });
}

/** Nothing if the artifact is gone, and null if it is damaged. */
export function loadJson(api: Api, artifact: RunArtifact, file: string): Promise<unknown> {
  return withScratch(async (scratch) => {
    const target = path.join(scratch, file);
    try {
      if (!(await downloadArtifact(api, artifact, { usualFile: file, target }, MOST_BYTES))) return undefined;
      return JSON.parse(fs.readFileSync(target, 'utf8')) as unknown;
    } catch (error) {
      if (error instanceof DamagedArtifactError || error instanceof SyntaxError) return null;
      throw error;
    }
  });
}
