"use strict";

const CONFIG = { responsive: true, displayModeBar: false, scrollZoom: false };
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const redraws = [];

const dataOf = (parent) => JSON.parse(parent.querySelector("script").textContent);

function element(tag, text, ...children) {
  const made = document.createElement(tag);
  made.append(text, ...children);
  return made;
}

// Plotly reads markup in strings, and does not wrap them.
function hoverText(text) {
  const escaped = (line) => line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return text.match(/.{1,40}(?:\s|$)|.{1,40}/gu).map(escaped).join("<br>");
}

// The page's present colours, as a Plotly template.
function template() {
  const { color: ink, fontFamily: family } = getComputedStyle(document.body);
  const { backgroundColor: card, borderTopColor: rule } = getComputedStyle(document.querySelector("section"));
  const { color: soft } = getComputedStyle(document.querySelector(".lead"));
  const axis = { gridcolor: rule, linecolor: rule, zeroline: false, automargin: true, ticklabelstandoff: 6, title: { standoff: 10 } };
  const depth = { gridcolor: rule, zeroline: false, showspikes: false, showticklabels: false };
  return {
    layout: {
      paper_bgcolor: card,
      plot_bgcolor: card,
      font: { family, color: soft, size: 12 },
      margin: { t: 12, r: 16, b: 28, l: 16 },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
      hovermode: "x unified",
      hoverlabel: { bgcolor: card, bordercolor: soft, align: "left", font: { family, color: ink } },
      xaxis: axis,
      yaxis: axis,
      scene: { xaxis: depth, yaxis: depth, zaxis: depth, aspectmode: "cube", camera: { eye: { x: 0.55, y: -1.65, z: 0.75 }, center: { z: -0.15 } } },
    },
    data: { bar: [{ marker: { line: { color: card, width: 0.5 } } }], scatter: [{ cliponaxis: false }] },
  };
}

function setUpPlot(figure) {
  const { traces, layout } = dataOf(figure);
  redraws.push(() => Plotly.react(figure.querySelector(".plot"), traces, { ...layout, template: template() }, CONFIG));
}

function setUpConfusion(block) {
  const cells = dataOf(block).flat();
  const buttons = [...block.querySelectorAll("button")];
  const show = (chosen) => {
    const { count, texts } = cells[buttons.indexOf(chosen)];
    buttons.forEach((button) => button.setAttribute("aria-pressed", button === chosen));
    const amount = texts.length < count ? `The ${texts.length} most confident` : "";
    block.querySelector("h3").replaceChildren(chosen.getAttribute("aria-label"), element("small", amount));
    const list = block.querySelector("ul");
    list.replaceChildren(...texts.map(([text, about]) => element("li", element("bdi", text), element("small", about))));
    list.scrollTop = 0;
  };
  buttons.forEach((button) => button.addEventListener("click", () => show(button)));
  const filled = buttons.filter((button) => !button.disabled);
  if (filled.length) show(filled.reduce((a, b) => (+b.dataset.wrong > +a.dataset.wrong ? b : a)));
}

function setUpCloud(figure) {
  const { axes, traces, groups } = dataOf(figure);
  const [view, highlight] = figure.querySelectorAll("select");
  if (!document.createElement("canvas").getContext("webgl")) view.options[0].remove();
  const draw = () => {
    const flat = view.value !== "";
    const [x, y, z] = flat ? [...view.value].map(Number) : [0, 1, 2];
    const group = highlight.value === "" ? null : new Set(groups[highlight.value].points);
    const part = (trace, lit) => {
      const kept = [...trace.points.keys()].filter((i) => (!group || group.has(trace.points[i])) === lit);
      const along = (axis) => kept.map((i) => trace.at[i][axis]);
      return {
        ...(flat ? { type: "scatter" } : { type: "scatter3d", z: along(z) }),
        x: along(x),
        y: along(y),
        mode: "markers",
        name: trace.name,
        legendgroup: trace.name,
        showlegend: lit,
        text: kept.map((i) => `<b>${trace.name}</b><br>${hoverText(trace.texts[i])}`),
        hoverinfo: "text",
        marker: { color: lit ? trace.colour : "#98a2b3", size: (flat ? 5 : 2) + (lit && group ? 1 : 0), opacity: lit ? 0.85 : 0.12 },
      };
    };
    const titled = (axis) => ({ title: { text: axes[axis] } });
    const frame = flat ? { xaxis: titled(x), yaxis: titled(y) } : { scene: { xaxis: titled(x), yaxis: titled(y), zaxis: titled(z) } };
    const parts = [false, true].flatMap((lit) => traces.map((trace) => part(trace, lit))).filter((each) => each.x.length);
    const layout = { ...frame, template: template(), hovermode: "closest", showlegend: true, legend: { itemsizing: "constant" }, uirevision: view.value || "3-D" };
    return Plotly.react(figure.querySelector(".space"), parts, layout, CONFIG);
  };
  // The slowest plot waits until it is about to be seen.
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    redraws.push(draw);
    figure.addEventListener("change", draw);
    draw();
  }, { rootMargin: "200px" });
  watcher.observe(figure);
}

function setUpNavigation() {
  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      document.querySelector(`nav a[href="#${target.id}"]`).ariaCurrent = isIntersecting ? "location" : null;
    }
  }, { rootMargin: "-25% 0px -74% 0px" });
  document.querySelectorAll("section").forEach((section) => watcher.observe(section));
}

const redraw = () => redraws.forEach((draw) => draw());

document.querySelector("#theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : systemDark.matches;
  style.colorScheme = dark ? "light" : "dark";
  redraw();
});
systemDark.addEventListener("change", redraw);
document.querySelectorAll(".plots figure").forEach(setUpPlot);
document.querySelectorAll(".confusion").forEach(setUpConfusion);
document.querySelectorAll(".cloud").forEach(setUpCloud);
setUpNavigation();
redraw();
