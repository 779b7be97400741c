// A chart in the page's colours. The table beside each has the same figures, for those who cannot see it.

import { h } from "./dom.js";

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// Returns its element, and a function that takes the labels and the datasets.
export function chart(signal, type, label, options = {}) {
  const canvas = h("canvas", { role: "img", ariaLabel: label });
  const { Chart } = globalThis;
  Object.assign(Chart.defaults, {
    color: colour("faint"),
    borderColor: colour("line"),
    animation: false,
    locale: "en",
  });
  const element = h("div.chart", canvas);
  let drawn = null;
  signal.addEventListener("abort", () => drawn?.destroy());
  const draw = (labels, datasets) => {
    if (signal.aborted) return;
    drawn ??= new Chart(canvas, {
      type,
      options: {
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        plugins: { legend: { align: "end", labels: { boxWidth: 12 } } },
        scales: {
          x: { grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 16 } },
          y: { beginAtZero: true },
        },
        ...options,
      },
    });
    drawn.data = { labels, datasets };
    drawn.update();
  };
  return { element, draw };
}
