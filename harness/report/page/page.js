"use strict";
// Names and messages come from other people's code, so they only ever become text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const worstFirst = ["crash", "timeout", "fail", "xpass", "xfail", "flaky", "pass", "skip"];
const rank = (result) => worstFirst.indexOf(result.status);
const isUnexpected = (result) => rank(result) < worstFirst.indexOf("xfail");
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

for (const result of data.results) {
  result.tier = data.runs[result.run].tier;
  if (result.flaky && result.status === "pass") {
    result.status = "flaky";
    result.headline = `It passed only when run again: ${result.flaky}`;
  }
  result.column = JSON.stringify([result.tier, result.machine, result.rocm]);
  result.words = [result.name, result.headline, result.details].join("\n").toLowerCase();
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function button(label, action, attributes = {}) {
  const node = html("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", () => action(node));
  return node;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Only what is on view is built, which keeps a large report quick.
function paged(items, render, size, into = html("div", {}), around = into) {
  let shown = 0;
  const showMore = (more) => {
    fill(into, {}, items.slice(shown, (shown += size)).map(render));
    more.textContent = `Show more (${items.length - shown} left)`;
    if (shown >= items.length) more.remove();
  };
  const more = button("", showMore, { class: "more" });
  const whole = html("div", {}, around, more);
  showMore(more);
  return whole;
}

function folded(summary, content) {
  const node = html("details", {}, html("summary", {}, summary));
  node.addEventListener("toggle", () => node.append(content()), { once: true });
  return node;
}

function show(id, content) {
  byId(id).hidden = content === null;
  byId(id).querySelector("div").replaceChildren(...[content ?? []].flat());
}

const badge = (result) => html("span", { class: `badge ${result.status}` }, result.status);
const nameOf = (result) => html("span", { class: "name" }, result.name);

function placeOf(result) {
  const rocm = result.rocm && `ROCm ${result.rocm}${result.whatIf ? " (what-if)" : ""}`;
  return [`${result.tier} tier`, result.machine, rocm].filter(Boolean).join(", ");
}

function copyButton(text) {
  return button("Copy the replay command", async (node) => {
    try {
      await navigator.clipboard.writeText(text);
      node.textContent = "Copied";
    } catch {
      node.textContent = "The browser refused; select the text above";
    }
  });
}

function resultView(result) {
  const text = result.details ?? [result.headline, result.replay].filter(Boolean).join("\n");
  return html("div", {},
    html("h3", {}, badge(result), " ", nameOf(result)),
    html("p", { class: "faint" }, `${placeOf(result)}; from ${data.runs[result.run].file}`),
    text ? html("pre", {}, text) : [],
    result.replay ? copyButton(result.replay) : []);
}

function showVerdict() {
  const tiers = [...new Set(["mock", "device", ...data.runs.map((run) => run.tier)])].map((tier) => {
    const count = data.results.filter((result) => result.tier === tier).length;
    return `${tier} tier: ${count ? counted(count, "result") : "missing"}`;
  });
  document.title = `${data.verdict}: Understudy report`;
  fill(byId("verdict"), { class: data.verdict }, [
    html("h1", {}, data.verdict),
    html("p", {}, html("strong", {}, data.tally)),
    data.gaps.map((gap) => html("p", {}, `Missing results: ${gap}.`)),
    html("p", {}, tiers.join(" · "),
      data.coverage ? [" · ", html("a", { href: data.coverage }, "Coverage")] : []),
  ]);
}

function failuresView(matches) {
  const causes = data.causes
    .map((positions) => positions.map((position) => data.results[position]).filter(matches))
    .filter((results) => results.length);
  if (!causes.length) return null;
  return paged(causes, (results) => {
    const [first] = results;
    const where = results.length > 1 ? counted(results.length, "result") : placeOf(first);
    const summary = [badge(first), " ", nameOf(first), ` ${first.headline} `,
      html("span", { class: "faint" }, `(${where})`)];
    return folded(summary, () => paged(results, resultView, 3));
  }, 25);
}

function disagreementsView(matches) {
  if (new Set(data.runs.map((run) => run.tier)).size < 2) return null;
  const pairs = data.disagreements
    .map((each) => ({ ...each, both: [data.results[each.device], data.results[each.mock]] }))
    .filter((pair) => pair.both.some(matches));
  if (!pairs.length) return html("p", { class: "faint" }, "On no case shown here that both ran.");
  return paged(pairs, (pair) => folded([nameOf(pair.both[0]), `: ${pair.difference}`],
    () => html("div", {}, pair.both.map(resultView))), 25);
}

function cellView(results) {
  if (!results) return html("td", {});
  results.sort((a, b) => rank(a) - rank(b));
  const [worst] = results;
  const alike = results.filter((result) => result.status === worst.status).length;
  const open = () => {
    byId("cell").querySelector("div").replaceChildren(paged(results, resultView, 10));
    byId("cell").showModal();
  };
  const label = worst.status + (results.length > 1 ? ` ${alike}/${results.length}` : "");
  return html("td", {}, button(label, open, { class: worst.status, title: worst.headline ?? "" }));
}

function gridHead(columns) {
  const spans = (keyOf, labelOf) => [...groupBy(columns, keyOf).values()].map((group) =>
    html("th", { colspan: group.length, scope: "col" }, labelOf(group[0])));
  return html("thead", {},
    html("tr", {}, html("td", { rowspan: 3 }), spans((each) => each.tier, (each) => `${each.tier} tier`)),
    html("tr", {}, spans((each) => JSON.stringify([each.tier, each.machine]), (each) => each.machine)),
    html("tr", {}, spans((each) => each.column, (each) => (each.rocm ? `ROCm ${each.rocm}` : "–"))));
}

function gridView(results) {
  if (!results.length) return html("p", { class: "faint" }, "No result matches.");
  const columns = [...groupBy(results, (result) => result.column).values()]
    .map(([first]) => first)
    .sort((a, b) => inOrder(b.tier, a.tier) || inOrder(a.machine, b.machine) || inOrder(a.rocm, b.rocm));
  const rows = [...groupBy(results, (result) => result.name).values()]
    .map((row) => ({ row, fine: !row.some(isUnexpected) }))
    .sort((a, b) => a.fine - b.fine || inOrder(a.row[0].name, b.row[0].name));
  const rowView = ({ row }) => {
    const cells = groupBy(row, (result) => result.column);
    return html("tr", {}, html("th", { scope: "row" }, nameOf(row[0])),
      columns.map((each) => cellView(cells.get(each.column))));
  };
  const body = html("tbody", {});
  const table = html("div", { class: "scroller" }, html("table", {}, gridHead(columns), body));
  return paged(rows, rowView, Math.ceil(3000 / (columns.length + 9)), body, table);
}

function skipsView(results) {
  const skips = results.filter((result) => result.status === "skip");
  if (!skips.length) return null;
  const reasons = [...groupBy(skips, (skip) => skip.headline)].sort((a, b) => b[1].length - a[1].length);
  const line = (skip) => html("p", {}, nameOf(skip), html("span", { class: "faint" }, ` ${placeOf(skip)}`));
  return paged(reasons, ([reason, alike]) =>
    folded(`${counted(alike.length, "skip")}: ${reason || "no reason given"}`, () => paged(alike, line, 100)), 25);
}

// Devices stand on a circle. An arrowhead marks a link that works in one direction only.
function drawing(machine) {
  const count = machine.devices.length;
  const radius = Math.min(14, 230 / count);
  const reach = count === 1 ? 0 : count === 2 ? 55 : 80;
  const points = machine.devices.map((_, index) => {
    const angle = Math.PI * (1 + (2 * index) / count);
    return { x: reach * Math.cos(angle), y: reach * Math.sin(angle) };
  });
  const linked = new Set(machine.links.map(([from, to]) => `${from} ${to}`));
  const links = machine.links.flatMap(([from, to, type]) => {
    const mutual = linked.has(`${to} ${from}`);
    if (mutual && from > to) return [];
    const [a, b] = [points[from], points[to]];
    const width = Math.min(1.6, 10 / count);
    const line = svg("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, class: type, "stroke-width": width });
    if (mutual) return [line];
    const degrees = (Math.atan2(b.y - a.y, b.x - a.x) * 180) / Math.PI;
    const transform = `translate(${b.x} ${b.y}) rotate(${degrees}) translate(${-radius} 0)`;
    return [line, svg("polygon", { points: "0,0 -10,-4 -10,4", transform })];
  });
  const devices = points.map(({ x, y }, index) => svg("g", {},
    svg("title", {}, machine.devices[index]),
    svg("circle", { cx: x, cy: y, r: radius }),
    svg("text", { x, y, "font-size": radius }, String(index))));
  const viewBox = count <= 2 ? "-100 -30 200 60" : "-100 -100 200 200";
  const label = `${counted(count, "device")}, ${counted(machine.links.length, "link")}`;
  return svg("svg", { viewBox, role: "img", "aria-label": label }, links, devices);
}

function machineView(machine) {
  const kinds = [...groupBy(machine.devices, (device) => device)]
    .map(([device, alike]) => `${alike.length} × ${device}`);
  const styles = { xgmi: "XGMI (solid)", pcie: "PCIe (dashed)" };
  const links = [...new Set(machine.links.map((link) => styles[link[2]]))].join(", ") || "none";
  const lines = machine.problem ? [`No drawing: ${machine.problem}`]
    : machine.devices.length ? [...kinds, `Peer links: ${links}`] : ["No devices"];
  return html("figure", {}, html("h3", { title: machine.description ?? "" }, machine.name),
    machine.devices.length ? drawing(machine) : [],
    lines.map((line) => html("p", { class: "faint" }, line)));
}

const runView = (run) => folded(`${run.tier} tier, ${run.title}: ${run.tally}`,
  () => html("pre", {}, `${run.file}\n${run.facts}`));

const choices = ["status", "tier", "machine", "rocm"];

function applyFilters() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = choices.map((key) => [key, byId(key).value]).filter(([, value]) => value);
  const has = (result, [key, value]) =>
    key === "status" && value === "unexpected" ? isUnexpected(result) : result[key] === value;
  const matches = (result) =>
    chosen.every((choice) => has(result, choice)) && words.every((word) => result.words.includes(word));
  const results = data.results.filter(matches);
  byId("shown").textContent = `${results.length} of ${counted(data.results.length, "result")}`;
  show("failures", failuresView(matches));
  show("disagreements", disagreementsView(matches));
  show("grid", gridView(results));
  show("skips", skipsView(results));
}

for (const key of choices) {
  const values = [...new Set(data.results.map((result) => result[key]))].filter(Boolean).sort(inOrder);
  fill(byId(key), {}, values.map((value) => html("option", { value }, value)));
  byId(key).addEventListener("change", applyFilters);
}
byId("search").addEventListener("input", applyFilters);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
showVerdict();
applyFilters();
show("machines", data.machines.length ? data.machines.map(machineView) : null);
show("runs", paged(data.runs, runView, 50));
