// Requests to the server.

export class Refusal extends Error {
  constructor(status, body) {
    super(body.error);
    Object.assign(this, { status, body });
  }
}

let reads = new AbortController();

// A read that waits on a server that has gone would hold up the next.
export function abandonReads() {
  reads.abort();
  reads = new AbortController();
}

export const hasToken = () => sessionStorage.getItem("token") !== null;

export function setToken(token) {
  if (token === null) sessionStorage.removeItem("token");
  else sessionStorage.setItem("token", token);
}

export const isSendable = (token) => /^[!-~]+$/.test(token);

export const withoutBlanks = (values) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => (value ?? "") !== "" && value !== false));

async function request(route, parameters, options, lost) {
  const token = sessionStorage.getItem("token");
  const headers = token && isSendable(token) ? { Authorization: `Bearer ${token}` } : {};
  let reply;
  let body;
  try {
    reply = await fetch(`v1/${route}?${new URLSearchParams(withoutBlanks(parameters))}`, { headers, ...options });
    body = await (reply.ok && parameters.format ? reply.blob() : reply.json());
  } catch {
    throw new Error(lost);
  }
  if (!reply.ok) throw new Refusal(reply.status, body);
  return body;
}

export const get = (route, parameters = {}, signal = reads.signal) =>
  request(route, parameters, { signal }, "The server does not answer.");

// `body` is a file, or a value to send as JSON.
export const post = (route, body, parameters = {}) =>
  request(
    route,
    parameters,
    { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) },
    parameters.dry_run || route === "inspect"
      ? "The server does not answer, or the file has changed since it was chosen."
      : "The server did not answer, so this may or may not have been written. Look in History before you try again.",
  );

// A table's rows as `view` gives them, with every cell as text.
export const rowsOf = async (table, parameters = {}) => (await get("view", { table, ...parameters })).rows;
