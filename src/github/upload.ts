import path from 'node:path';
import artifacts, { GHESNotSupportedError } from '@actions/artifact';
import { create as legacyClient } from 'actions-artifact-v1';
import { InputError, messageOf } from '../input/error.js';

export type Upload = (name: string, file: string) => Promise<void>;

/** Saves a file as an artifact of this run, in place of one of that name from an earlier attempt. */
export const uploadArtifact: Upload = async (name, file) => {
  const parameters: [string, string[], string] = [name, [file], path.dirname(file)];
  try {
    await artifacts.uploadArtifact(...parameters).catch(async (error: unknown) => {
      if (error instanceof GHESNotSupportedError) {
        // Enterprise Server has only the older service.
        const { failedItems } = await legacyClient().uploadArtifact(...parameters);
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
