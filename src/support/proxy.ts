const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];

/** `fetch`, but it follows `https_proxy` and `no_proxy` by the same rules as GitHub's own actions. */
export const fetchThroughProxy: typeof fetch = async (url, init) => {
  const hasProxy = PROXY_VARIABLES.some((name) => process.env[name]);
  const send = hasProxy ? (await import('./proxy-client.js')).proxiedFetch : fetch;
  return send(url, init);
};
