import { unzipSync } from 'fflate';
import type { Artifact } from '../stand-in/state.js';

/** The one JSON file in an artifact that the Action uploaded. */
export const jsonIn = ({ bytes }: Artifact) =>
  JSON.parse(Buffer.from(Object.values(unzipSync(bytes))[0]!).toString());
