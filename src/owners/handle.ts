/** `@login` or `@org/team`. Managed accounts have an underscore in their login. */
export const HANDLE = /^@[A-Za-z0-9][\w-]{0,38}(\/[\w.-]{1,100})?$/;

export function isTeam(handle: string): boolean {
  return handle.includes('/');
}

/** GitHub ignores the case of logins and teams. */
export function sameHandle(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function uniqueHandles(handles: string[]): string[] {
  const byKey = new Map(handles.toReversed().map((handle) => [handle.toLowerCase(), handle]));
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, handle]) => handle);
}

/** Names a set of owners, however it was spelled or ordered. */
export function ownersKey(owners: string[]): string {
  return uniqueHandles(owners).join(' ').toLowerCase();
}
