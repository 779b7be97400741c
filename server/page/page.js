import {Copy} from './copy.js';
import {element, Grid} from './grid.js';
import {plot} from './plot.js';
import {get, listen, post, Refusal, setToken} from './server.js';

const MOST_ROWS_FETCHED = 250000;

const byId = id => document.getElementById(id);
const counted = number => number.toLocaleString('en');
const sleep = milliseconds => new Promise(wake => setTimeout(wake, milliseconds));

const grid = new Grid(byId('rows'));
const lineageGrid = new Grid(byId('lineage-rows'));
const state = {
  table: 'unmatched',
  // The parameters of the past being looked at, or null when live.
  past: null,
  copy: new Copy([]),
  version: 0,
  chosenAt: 0,
  // The last reply, for any view but the live unmatched rows.
  fetched: null,
  isStale: true,
  // The breaks that have been clicked, by seq.
  chosen: new Map(),
};
const showsCopy = () => state.table === 'unmatched' && !state.past;

function setCaption(text, failed = false) {
  Object.assign(byId('caption'), {textContent: text, className: failed ? 'failed' : ''});
}

function draw() {
  const shown = showsCopy() ? {rows: state.copy.rows(), columns: state.copy.columns, version: state.version} :
                              state.fetched;
  if (!shown) return grid.show([], []);
  let rows = shown.rows;
  for (const column of ['account', 'symbol']) {
    const wanted = byId(column).value.trim().toLowerCase();
    byId(column).disabled = state.table === 'rejects';
    if (wanted && !byId(column).disabled)
      rows = rows.filter(row => row[column]?.toLowerCase().startsWith(wanted));
  }
  const choose = state.table === 'breaks' ?
      !state.past && (row => toggleBreak(row, shown.version)) :
      shown.columns.includes('seq') && (row => explain(row, shown.version));
  grid.show(shown.columns, rows, choose || null);
  const some = rows === shown.rows ? '' : `${counted(rows.length)} of `;
  setCaption(`${state.past ? 'In the past: ' : ''}${some}${shown.cursor ? 'the first ' : ''}${
      counted(shown.rows.length)} ${shown.rows.length === 1 ? 'row' : 'rows'} at version ${
      counted(shown.version)}`);
}

function toggleBreak(row, version) {
  state.chosenAt = version;
  if (!state.chosen.delete(row.seq)) state.chosen.set(row.seq, row);
  byId('resolve').hidden = !state.chosen.size;
  byId('refusal').textContent = '';
  byId('chosen').textContent =
      [...state.chosen.values()].map(one => `${one.kind} ${one.ours_ids ?? one.theirs_ids}`).join(', ');
}

async function fetchTable() {
  if (showsCopy()) return;
  const {table, past} = state;
  const reply = await get(table, {...past, limit: MOST_ROWS_FETCHED}).catch(error => error);
  if (table !== state.table || past !== state.past) return;
  state.fetched = reply instanceof Error ? null : reply;
  draw();
  if (reply instanceof Error) setCaption(reply.message, true);
}

function setView(change) {
  Object.assign(state, change, {fetched: null});
  state.chosen.clear();
  byId('resolve').hidden = true;
  for (const tab of byId('tabs').children) tab.ariaSelected = tab.dataset.table === state.table;
  byId('now').hidden = !state.past;
  byId('rows').scrollTop = 0;
  setCaption('Loading');
  draw();
  fetchTable();
}

async function explain(row, version) {
  const id = row.ref ?? row.id;
  byId('lineage').hidden = false;
  try {
    const reply = await get('explain', state.past ? {id, version} : {id});
    byId('lineage-title').textContent = `${id} at version ${counted(reply.version)}`;
    // Venues reuse ids, so other trades may have come too.
    const own = reply.rows.filter(event => event.trade === row.seq);
    lineageGrid.show(reply.columns.slice(1), own.length ? own : reply.rows);
  } catch (error) {
    byId('lineage-title').textContent = error.message;
    lineageGrid.show([], []);
  }
}

function setLink(text, isUp) {
  Object.assign(byId('link'), {textContent: text, className: `pill ${isUp ? 'up' : 'down'}`});
  byId('sources').hidden = !isUp;
}

function showHeartbeat(beat) {
  setLink('live', true);
  byId('version').textContent = counted(beat.version);
  byId('daily-rows').textContent = counted(Math.max(0, beat.version - beat.sealed_version));
  byId('delta-rows').textContent = counted(beat.count);
  for (const table of ['breaks', 'pending', 'rejects'])
    byId(`${table}-count`).textContent = beat[table] ? counted(beat[table]) : '';
  byId('sources').replaceChildren(...beat.sources.map(source => {
    const seconds = Math.round((Date.parse(beat.time) - Date.parse(source.last_message)) / 1000);
    const heard = source.last_message ? `heard ${counted(seconds)} s ago` : 'nothing yet';
    return element(
        'span', `${source.name}: ${source.state === 'up' ? heard : source.detail}`, `pill ${source.state}`);
  }));
}

async function keepListening() {
  for (let after = '';; await sleep(1000)) {
    let coming = null;
    try {
      await listen({after}, (name, data, id) => {
        if (name === 'snapshot') coming = new Copy(data.columns);
        if (name === 'rows') data.rows.forEach(row => coming.apply('insert', row));
        if (name === 'ready') state.copy = coming;
        if (name === 'changes') data.changes.forEach(change => state.copy.apply(change.op, change.row));
        if (name === 'heartbeat') showHeartbeat(data);
        if (!id) return;
        state.isStale ||= name !== 'heartbeat';
        state.version = data.version;
        after = id;
        byId('sign-in').hidden = true;
      });
      setLink('the server has stopped: these rows may be old', false);
    } catch (error) {
      if (error.status === 401) byId('sign-in').hidden = false;
      if ([400, 409, 410].includes(error.status)) after = '';
      setLink(error instanceof Refusal ? error.message : 'no connection: these rows may be old', false);
    }
  }
}

// Rests ten times as long as it worked, so that neither the page nor the server is kept busy.
async function repeat(leastRest, work) {
  for (;;) {
    const began = performance.now();
    if (!document.hidden) await work();
    await sleep(Math.max(leastRest, 10 * (performance.now() - began)));
  }
}

for (const tab of byId('tabs').children)
  tab.addEventListener('click', () => setView({table: tab.dataset.table}));
for (const column of ['account', 'symbol']) byId(column).addEventListener('input', draw);
byId('close').addEventListener('click', () => byId('lineage').hidden = true);
byId('now').addEventListener('click', () => {
  byId('past').value = '';
  setView({past: null});
});
byId('travel').addEventListener('submit', event => {
  event.preventDefault();
  const text = byId('past').value.trim();
  setView({past: !text ? null : /^[\d,]+$/.test(text) ? {version: text.replaceAll(',', '')} : {as_of: text}});
});
byId('resolve').addEventListener('submit', event => {
  event.preventDefault();
  const body = {seq: [...state.chosen.keys()], reason: byId('reason').value, version: state.chosenAt};
  post(`breaks/${event.submitter.value}`, body)
      .then(() => setView({}), error => byId('refusal').textContent = error.message);
});
byId('sign-in').addEventListener('submit', event => {
  event.preventDefault();
  setToken(byId('token').value.trim());
});

setView({});
keepListening();
repeat(250, () => {
  if (!state.isStale || !showsCopy()) return;
  state.isStale = false;
  draw();
});
repeat(2000, () => state.past || fetchTable());
// The link's own state says when the server cannot be reached.
repeat(1000, () => get('activity').then(reply => plot(byId('plot'), reply.samples), () => {}));
