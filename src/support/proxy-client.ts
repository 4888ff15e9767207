import { getProxyUrl } from '@actions/http-client';
import { Agent, fetch as send, Pool, ProxyAgent } from 'undici';

// Chosen for each host, since a redirect may lead from one that `no_proxy` lists to one that it does not.
const dispatcher = new Agent({
  factory(origin, options) {
    const proxy = getProxyUrl(String(origin));
    return proxy ? new ProxyAgent(proxy) : new Pool(origin, options);
  },
});

export const proxiedFetch: typeof fetch = (url, init) => send(url, { ...(init as object), dispatcher });
