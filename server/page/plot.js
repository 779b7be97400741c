// The sizes of the two tables through the day, on one scale.

function shape(tag, attributes, text = '') {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return Object.assign(made, {textContent: text});
}

export function plot(svg, samples) {
  if (!samples.length) return svg.replaceChildren(shape('text', {x: 0, y: 80}, 'No rows yet today'));
  const {width, height} = svg.getBoundingClientRect();
  const [left, top, bottom] = [64, 6, height - 18];
  const [first, last] = [samples[0], samples.at(-1)].map(sample => Date.parse(sample.time));
  const most = Math.max(2, ...samples.map(sample => Math.max(sample.daily, sample.unmatched)));
  const power = 10 ** Math.floor(Math.log10(most));
  const ceiling = power * [2, 4, 6, 8, 10].find(step => step * power >= most);
  const x = time => left + (width - left) * (time - first) / Math.max(1, last - first);
  const y = rows => bottom - (bottom - top) * rows / ceiling;

  const rules = [0, ceiling / 2, ceiling].flatMap(
      rows =>
          [shape('line', {x1: left, x2: width, y1: y(rows), y2: y(rows)}),
           shape(
               'text', {'x': left - 8, 'y': y(rows) + 4, 'text-anchor': 'end'}, rows.toLocaleString('en'))]);
  const clock = (time, anchor) => shape(
      'text', {'x': x(time), 'y': height - 2, 'text-anchor': anchor},
      `${new Date(time).toISOString().slice(11, 19)} UTC`);
  const curve = (name, className) => shape(
      'polyline',
      {class: className, points: samples.map(one => `${x(Date.parse(one.time))},${y(one[name])}`).join(' ')});
  svg.replaceChildren(
      ...rules, clock(first, 'start'), ...(last > first ? [clock(last, 'end')] : []), curve('daily', 'daily'),
      curve('unmatched', 'delta'));
}
