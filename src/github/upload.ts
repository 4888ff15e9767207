import path from 'node:path';
import { InputError, messageOf } from '../support/error.js';

export type Upload = (name: string, file: string) => Promise<void>;

/** Saves a file as an artifact of this run, in place of one of that name from an earlier attempt. */
export const uploadArtifact: Upload = async (name, file) => {
  const parameters: [string, string[], string] = [name, [file], path.dirname(file)];
  // Most runs upload nothing, and these clients are slow to load.
  const { default: artifacts, GHESNotSupportedError } = await import('@actions/artifact');
  try {
    await artifacts.uploadArtifact(...parameters).catch(async (error: unknown) => {
      if (error instanceof GHESNotSupportedError) {
        // Enterprise Server has only the older service.
        const { default: legacy } = await import('actions-artifact-v1');
        const { failedItems } = await legacy.create().uploadArtifact(...parameters);
        if (failedItems.length > 0) throw new Error('the upload did not finish');
      } else if (/\b409\b/.test(messageOf(error))) {
        await artifacts.deleteArtifact(name);
        await artifacts.uploadArtifact(...parameters);
      } else throw error;
    });
  } catch (error) {
    throw new InputError(
      `The artifact ${name}`,
      `it could not be saved (${messageOf(error)})`,
      "Check the repository's artifact storage, and run the job again.",
    );
  }
};
