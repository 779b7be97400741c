// Talking to the server. The stream is read with fetch, since EventSource cannot send a token.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function setToken(token) { sessionStorage.setItem('token', token); }

async function request(route, parameters, options) {
  const token = sessionStorage.getItem('token');
  const headers = token ? {Authorization: `Bearer ${token}`} : {};
  const reply = await fetch(`v1/${route}?${new URLSearchParams(parameters)}`, {headers, ...options});
  if (!reply.ok) throw new Refusal(reply.status, (await reply.json()).error);
  return reply;
}

export async function get(route, parameters = {}) { return (await request(route, parameters)).json(); }

export function post(route, body) { return request(route, {}, {method: 'POST', body: JSON.stringify(body)}); }

// Calls `take(name, data, id)` for each event, until the stream ends or is silent for too long.
export async function listen(parameters, take) {
  const silence = new AbortController();
  const reply = await request('stream', parameters, {signal: silence.signal});
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let pieces = [];;) {
    const timer = setTimeout(() => silence.abort(), 10000);
    const {value, done} = await reader.read().finally(() => clearTimeout(timer));
    if (done) return;
    pieces.push(value);
    if (!value.includes('\n')) continue;
    const events = pieces.join('').split('\n\n');
    pieces = [events.pop()];
    for (const event of events) {
      const field = name => event.split('\n').find(line => line.startsWith(name))?.slice(name.length + 2);
      take(field('event'), JSON.parse(field('data')), field('id'));
    }
  }
}
