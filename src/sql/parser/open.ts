import type { SqlParser } from './parser.js';
import type { ParseReply, ParseRequest } from './protocol.js';
import { Thread } from './thread.js';

const PARSE_DEADLINE_MS = 10_000;
/** More would only hold their trees in memory for longer. */
const MOST_AHEAD = 1024;

/** The parser's code is compiled on first use, which takes longer than parsing ten models. */
const WARM_UP = `with a as (select distinct t.*, cast(b as date) as c, coalesce(d, 'e') || f, if(g, 1, 2.5) * 3,
  case when h in (1) and i is not null or j like 'k' then sum(l) over (partition by m order by n desc) end
  from o.p as t left join (select count(*) from q) as r on s >= u where v between 1 and 2 group by 1)
  select * from a union all select * from a -- end`;

type Parsed = ReturnType<SqlParser['parse']>;

/** The parser runs in a thread, so that it can be stopped. That starts on first use. */
export function openSqlParser(deadlineMs = PARSE_DEADLINE_MS): SqlParser {
  let thread: Thread | undefined;
  /** What the thread was given ahead of need, and is working through, oldest first. */
  const queue = new Set<string>();
  const replies = new Map<string, ParseReply | undefined>();
  const send = (request: ParseRequest): void => (thread ??= new Thread()).send(request);

  function anticipate(sql: string, warehouse: string): void {
    const key = `${warehouse} ${sql}`;
    if (queue.size + replies.size >= MOST_AHEAD || queue.has(key) || replies.has(key)) return;
    send({ sql, warehouse });
    queue.add(key);
  }

  /** Takes replies until the wanted one, or until the thread must be stopped. */
  function awaitReply(wanted: string, request: ParseRequest): void {
    const isUrgent = !queue.has(wanted);
    if (isUrgent) send({ ...request, isUrgent });
    while (thread && !replies.has(wanted)) {
      const reply = thread.receive(deadlineMs);
      const [oldest] = queue;
      const key = reply?.isUrgent || oldest === undefined ? wanted : oldest;
      queue.delete(key);
      // With no reply, the thread may be stuck on either, so each is tried again alone.
      if (reply || !isUrgent || oldest === undefined) replies.set(key, reply);
      if (reply?.kind === 'parsed' || reply?.kind === 'refused') continue;
      // What was queued behind it is sent again when it is asked for.
      void thread.stop();
      thread = undefined;
      queue.clear();
    }
  }

  return {
    anticipate,
    parse(sql, warehouse) {
      const key = `${warehouse} ${sql}`;
      while (!replies.has(key)) awaitReply(key, { sql, warehouse });
      const reply = replies.get(key);
      replies.delete(key);
      return toParsed(reply);
    },
    start: () => anticipate(WARM_UP, 'bigquery'),
    close: async () => thread?.stop(),
  };
}

function toParsed(reply: ParseReply | undefined): Parsed {
  if (reply?.kind === 'parsed')
    return { statements: JSON.parse(reply.json) as unknown[], omissions: reply.omissions };
  return { reason: reply ? 'its SQL could not be parsed' : 'its SQL could not be parsed in time' };
}
