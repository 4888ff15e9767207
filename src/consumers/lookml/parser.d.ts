// The package's own entry point also loads a file finder that we do not use.
declare module 'lookml-parser/lib/parse/index.js' {
  export default function parse(text: string): Record<string, unknown>;
}
