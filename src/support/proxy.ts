import { once } from './maps.js';

const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];

/** Loaded only where a proxy is set, because loading it is slow. */
const proxyClient = once(async (): Promise<typeof fetch> => {
  const [{ Agent, Pool, ProxyAgent, fetch: send }, { getProxyUrl }] = await Promise.all([
    import('undici'),
    import('@actions/http-client'),
  ]);
  // Chosen for each host, since a redirect may lead from one that `no_proxy` lists to one that it does not.
  const dispatcher = new Agent({
    factory(origin, options) {
      const proxy = getProxyUrl(String(origin));
      return proxy ? new ProxyAgent(proxy) : new Pool(origin, options);
    },
  });
  return (url, init) => send(url, { ...(init as object), dispatcher }) as Promise<Response>;
});

/** `fetch`, but it follows `https_proxy` and `no_proxy` by the same rules as GitHub's own actions. */
export const fetchThroughProxy: typeof fetch = async (url, init) => {
  const send = PROXY_VARIABLES.some((name) => process.env[name]) ? await proxyClient() : fetch;
  return send(url, init);
};
