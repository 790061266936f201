"use strict";
// Names and messages come from other people's code, so they only ever become text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const worstFirst = ["crash", "timeout", "fail", "xpass", "xfail", "flaky", "pass", "skip"];
const rank = (result) => worstFirst.indexOf(result.status);
const changeWords = { broke: "broke", worse: "got worse", better: "got better", fixed: "fixed" };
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
  result.causes = [];
}
for (const cause of data.causes) {
  cause.example = data.results[cause.example];
  cause.results = cause.results.map((position) => data.results[position]);
  cause.words = [cause.title, cause.place, cause.id].join("\n").toLowerCase();
  for (const result of cause.results) result.causes.push(cause);
}
for (const result of data.results) {
  result.words = [result.name, result.headline, result.details, ...result.causes.map((cause) => cause.words)]
    .join("\n").toLowerCase();
}

// All that a reader has chosen is in the address, so that it can be reloaded or sent on.
const chosen = () => new URLSearchParams(location.hash.slice(1));

function addressWith(changes) {
  const next = chosen();
  for (const [key, value] of Object.entries({ cause: "", case: "", column: "", ...changes })) {
    if (value) next.set(key, value);
    else next.delete(key);
  }
  return `#${next}`;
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
    const added = items.slice(shown, (shown += size)).map(render);
    fill(into, {}, added);
    if (shown > size) added[0].querySelector("a, summary, button")?.focus();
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
const faint = (...text) => html("p", { class: "faint" }, ...text);
const code = (text) => html("span", { class: "name" }, text);
const caseLink = (result) => html("a", { class: "name", href: addressWith({ case: result.name }) }, result.name);
const causeLink = (cause) => html("a", { href: addressWith({ cause: cause.id }) }, cause.title);
const causeBadge = (cause) => html("span", { class: `badge ${cause.isRed ? "fail" : "xfail"}` }, cause.label);
const caseLine = (result) => html("p", {}, caseLink(result),
  html("span", { class: "faint" }, ` ${placeOf(result)}`));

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
  const remarks = [changeWords[result.change], result.unchecked && "it ended before its own claim"];
  return html("div", {},
    html("h3", {}, badge(result), " ", caseLink(result)),
    faint([placeOf(result), ...remarks.filter(Boolean), `from ${data.runs[result.run].file}`].join("; ")),
    result.causes.slice(0, 20).map((cause) => html("p", {}, causeBadge(cause), " ", causeLink(cause))),
    text ? html("pre", {}, text) : [],
    result.replay ? copyButton(result.replay) : []);
}

function bugsLine() {
  const bugs = data.causes.filter((cause) => cause.isBug);
  if (!bugs.length) return [];
  const red = bugs.filter((cause) => cause.isRed).length;
  const biggest = red ? bugs[0] : bugs.reduce((most, cause) => (cause.cases > most.cases ? cause : most));
  const share = red === bugs.length ? "" : `, ${bugs.length - red} of them known`;
  const which = bugs.length === 1 ? "" : red && red < bugs.length ? "The biggest that is not: " : "The biggest: ";
  return html("p", {}, html("strong", {}, counted(bugs.length, "distinct bug")), `${share}. ${which}`,
    causeLink(biggest), ` (${biggest.extent})`, biggest.place ? [", at ", code(biggest.place)] : []);
}

function showVerdict() {
  const tiers = [...new Set(["mock", "device", ...data.runs.map((run) => run.tier)])].map((tier) => {
    const count = data.results.filter((result) => result.tier === tier).length;
    return `${tier} tier: ${count ? counted(count, "result") : "not run"}`;
  });
  const word = data.headline.slice(0, data.verdict.length);
  document.title = `${word}: Understudy report`;
  fill(byId("verdict"), { class: data.verdict }, [
    html("h1", {}, word, html("span", {}, data.headline.slice(word.length))),
    bugsLine(),
    data.problems.slice(data.verdict === "incomplete" ? 1 : 0).map((problem) => html("p", {}, `Incomplete: ${problem}`)),
    data.base ? html("p", {}, data.againstBase) : [],
    html("p", {}, data.tested),
    html("p", {}, data.tally),
    html("p", {}, tiers.join(" · "),
      data.coverage ? [" · ", html("a", { href: data.coverage }, "Coverage")] : []),
  ]);
}

const causeRow = (cause) => html("article", {},
  html("p", {}, causeBadge(cause), " ", causeLink(cause)),
  faint(cause.place ? [code(cause.place), " · "] : [], cause.extent,
    cause.onSimulator ? ` · ${cause.onSimulator}` : []));

const causesView = (causes) => (causes.length ? paged(causes, causeRow, 30) : null);

function causeView(cause) {
  const cases = [...groupBy(cause.results, (result) => result.name).values()];
  const line = ([first, ...others]) => (others.length
    ? html("p", {}, caseLink(first), html("span", { class: "faint" }, ` ${others.length + 1} results`))
    : caseLine(first));
  return [
    html("h2", { id: "opened-title" }, causeBadge(cause), " ", cause.title),
    cause.place ? html("p", {}, "At ", code(cause.place)) : [],
    html("p", {}, cause.message),
    faint("Its id for an expectation file: ", code(cause.id)),
    html("h2", {}, "An example"),
    resultView(cause.example),
    html("h2", {}, `Where it shows: ${cause.extent}`),
    paged(cases, line, 30),
  ];
}

function caseView(name, column) {
  const results = data.results
    .filter((result) => result.name === name && (!column || result.column === column))
    .sort((a, b) => rank(a) - rank(b));
  return results.length ? [html("h2", { id: "opened-title" }, name), paged(results, resultView, 10)] : null;
}

function baseView(results) {
  if (!data.base) return null;
  const changes = groupBy(results, (result) => result.change);
  return [
    faint("The base is ", code(data.base), `. ${counted(changes.get("same")?.length ?? 0, "result")} did not change.`),
    ...Object.entries(changeWords).filter(([change]) => changes.has(change)).map(([change, words]) =>
      folded(`${changes.get(change).length} ${words}`, () => paged(changes.get(change), caseLine, 50))),
    paged(data.fixed, (cause) => html("article", {},
      html("p", {}, html("span", { class: "badge pass" }, "FIXED"), " ", cause.title), faint(code(cause.place))), 30),
  ];
}

function disagreementsView(matches) {
  if (new Set(data.runs.map((run) => run.tier)).size < 2) return null;
  if (!data.compared) return faint("No case ran on one subject in both tiers, so none is compared.");
  const pairsOf = (list) => list
    .map((each) => ({ ...each, both: [data.results[each.device], data.results[each.mock]] }))
    .filter((pair) => pair.both.some(matches));
  const listed = (pairs) => paged(pairs, (pair) => folded([code(pair.both[0].name), `: ${pair.difference}`],
    () => html("div", {}, pair.both.map(resultView))), 25);
  const [unexplained, declared] = [pairsOf(data.disagreements), pairsOf(data.declared)];
  return [
    unexplained.length ? html("div", {}, html("p", {}, "The tiers disagree:"), listed(unexplained))
      : faint(`No unexplained difference is shown here, of ${counted(data.compared, "result")} compared.`),
    declared.length ? folded(counted(declared.length, "declared difference"), () => listed(declared)) : "",
  ];
}

// The keyboard stops once in a row, at its name, which opens all of its cells.
function cellView(results) {
  if (!results) return html("td", {});
  const worst = results.reduce((most, result) => (rank(result) < rank(most) ? result : most));
  const alike = results.filter((result) => result.status === worst.status).length;
  const label = worst.status + (results.length > 1 ? ` ${alike}/${results.length}` : "");
  const href = addressWith({ case: worst.name, column: worst.column });
  return html("td", {}, html("a", { href, class: worst.status, title: worst.headline ?? "", tabindex: -1 }, label));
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
  if (!results.length) return faint("No result matches.");
  const columns = [...groupBy(results, (result) => result.column).values()]
    .map(([first]) => first)
    .sort((a, b) => inOrder(b.tier, a.tier) || inOrder(a.machine, b.machine) || inOrder(a.rocm, b.rocm));
  const rows = [...groupBy(results, (result) => result.name).values()]
    .map((row) => ({ row, fine: !row.some((result) => result.isRed) }))
    .sort((a, b) => a.fine - b.fine || inOrder(a.row[0].name, b.row[0].name));
  const rowView = ({ row }) => {
    const cells = groupBy(row, (result) => result.column);
    return html("tr", {}, html("th", { scope: "row" }, caseLink(row[0])),
      columns.map((each) => cellView(cells.get(each.column))));
  };
  const body = html("tbody", {});
  const table = html("div", { class: "scroller" }, html("table", {}, gridHead(columns), body));
  return paged(rows, rowView, Math.ceil(1000 / (columns.length + 9)), body, table);
}

function skipsView(results) {
  const skips = results.filter((result) => result.status === "skip");
  if (!skips.length) return null;
  const reasons = [...groupBy(skips, (skip) => skip.headline)].sort((a, b) => b[1].length - a[1].length);
  return paged(reasons, ([reason, alike]) =>
    folded(`${counted(alike.length, "skip")}: ${reason || "no reason given"}`, () => paged(alike, caseLine, 100)), 25);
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
    lines.map((line) => faint(line)));
}

const runView = (run) => folded(`${run.tier} tier, ${run.title}: ${run.tally}`,
  () => html("pre", {}, `${run.file}\n${run.facts}`));

const choices = ["status", "change", "tier", "machine", "rocm"];
const filters = ["search", ...choices];

function showFiltered() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (item) => words.every((word) => item.words.includes(word));
  const special = { unexpected: "isRed", unchecked: "unchecked" };
  const tests = choices.map((key) => [key, byId(key).value]).filter(([, value]) => value).map(([key, value]) =>
    (result) => (key === "status" && special[value] ? result[special[value]] : result[key] === value));
  const isChosen = (result) => tests.every((test) => test(result));
  const matches = (result) => isChosen(result) && hasWords(result);
  const results = data.results.filter(matches);
  // A cause that only shares a case with the one that was searched for is left out.
  const named = data.causes.filter((cause) => hasWords(cause) && cause.results.some(isChosen));
  const causes = named.length ? named : data.causes.filter((cause) => cause.results.some(matches));
  byId("shown").textContent = `${results.length} of ${counted(data.results.length, "result")}`;
  show("causes", causesView(causes.filter((cause) => cause.isRed)));
  show("base", baseView(results));
  show("disagreements", disagreementsView(matches));
  show("known", causesView(causes.filter((cause) => !cause.isRed)));
  show("grid", gridView(results));
  show("skips", skipsView(results));
  byId("sections").replaceChildren(...[...document.querySelectorAll("section:not([hidden]) > h2")].map((heading) =>
    button(heading.textContent, () => {
      fill(heading, { tabindex: -1 }, []).focus();
      heading.scrollIntoView();
    })));
}

function showOpened(address) {
  const dialog = byId("opened");
  if (!address.has("cause") && !address.has("case")) return dialog.close();
  const cause = data.causes.find((each) => each.id === address.get("cause"));
  const view = (cause ? causeView(cause) : caseView(address.get("case"), address.get("column")))
    ?? [html("h2", { id: "opened-title" }, `This report has no ${address.get("cause") ?? address.get("case")}`)];
  dialog.querySelector("div").replaceChildren(...view.flat());
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("button").focus();
  dialog.scrollTop = 0;
}

let filteredBy = null;

function followAddress() {
  const address = chosen();
  const wanted = JSON.stringify(filters.map((key) => address.get(key)));
  // Building the lists again would lose the reader's place in them.
  if (wanted !== filteredBy) {
    filteredBy = wanted;
    for (const key of filters) {
      const value = address.get(key) ?? "";
      if (byId(key).value !== value) byId(key).value = value;
    }
    showFiltered();
  }
  showOpened(address);
}

function replaceAddress(changes) {
  history.replaceState(null, "", addressWith(changes));
  followAddress();
}

for (const key of choices) {
  const values = [...new Set(data.results.map((result) => result[key]))].filter(Boolean).sort(inOrder);
  fill(byId(key), {}, values.map((value) => html("option", { value }, value)));
  byId(key).hidden = key !== "status" && values.length < 2;
}
for (const key of filters) {
  byId(key).addEventListener(key === "search" ? "input" : "change", () => replaceAddress({ [key]: byId(key).value }));
}
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("opened").addEventListener("close", () => byId("opened").open || replaceAddress({}));
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search") || byId("opened").open) return;
  event.preventDefault();
  byId("search").focus();
});
window.addEventListener("hashchange", followAddress);
showVerdict();
show("notes", data.notes.length ? paged(data.notes, (note) => html("p", {}, note), 10) : null);
show("machines", data.machines.length ? data.machines.map(machineView) : null);
show("runs", data.runs.length ? paged(data.runs, runView, 50) : null);
followAddress();
