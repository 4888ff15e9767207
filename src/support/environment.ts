// Inputs hold our tokens, and the runner's files would let a child process steer later steps.
const WITHHELD =
  /^(INPUT_|ACTIONS_|CONTRACT_GATE_)|^(GITHUB|GH|GH_ENTERPRISE)_TOKEN$|^GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$/i;

/** The environment for programs that run the pull request's code: ours, less every token that we were given. */
export function childEnvironment(): NodeJS.ProcessEnv {
  const variables = Object.entries(process.env);
  const tokens = variables.flatMap(([name, value]) =>
    WITHHELD.test(name) && /TOKEN$/i.test(name) && value ? [value] : [],
  );
  return Object.fromEntries(
    variables.filter(
      ([name, value]) => !WITHHELD.test(name) && !tokens.some((token) => value?.includes(token)),
    ),
  );
}
