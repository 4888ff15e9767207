import { decodeText } from '../support/text.js';
import { attempt, query, type Api } from './api.js';

interface Blob {
  text?: string | null;
  isTruncated?: boolean;
}

/** Reads a few files at a ref or a commit in one request. Those that are not there are left out. */
export function readFiles(api: Api, ref: string, files: string[]): Promise<Map<string, string>> {
  const parameters = files.map((_, index) => `$f${index}: String!`).join(', ');
  const fields = files.map(
    (_, index) => `f${index}: object(expression: $f${index}) { ... on Blob { text isTruncated } }`,
  );
  const text = `query ($owner: String!, $repo: String!, ${parameters}) {
    repository(owner: $owner, name: $repo) { ${fields.join(' ')} }
  }`;
  const variables = Object.fromEntries(files.map((file, index) => [`f${index}`, `${ref}:${file}`]));

  return attempt('read the config and CODEOWNERS', 'contents: read', async () => {
    const data = await query<{ repository: Record<string, Blob | null> }>(api, text, {
      ...api.repo,
      ...variables,
    });
    const found = new Map<string, string>();
    for (const [index, file] of files.entries()) {
      const blob = data.repository[`f${index}`];
      if (blob?.text === undefined) continue;
      const isWhole = blob.text !== null && !blob.isTruncated;
      found.set(file, decodeText(isWhole ? Buffer.from(blob.text ?? '') : await rawFile(api, ref, file)));
    }
    return found;
  });
}

async function rawFile(api: Api, ref: string, path: string): Promise<Uint8Array> {
  const options = { mediaType: { format: 'raw' }, request: { parseSuccessResponseBody: false } };
  const { data } = await api.octokit.repos.getContent({ ...api.repo, ref, path, ...options });
  return new Uint8Array(await new Response(data as unknown as ReadableStream).arrayBuffer());
}
