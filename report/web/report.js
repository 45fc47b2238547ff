(() => {
  "use strict";

  const PAGE = 100;
  const byId = (id) => document.getElementById(id);
  const rows = JSON.parse(byId("rows").textContent).map((row, index) => ({ ...row, index }));
  const filters = byId("filters");
  const dialog = byId("detail");

  // Every string becomes a text node, so nothing from the cluster is ever read as markup.
  function element(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.flat().filter(Boolean));
    return node;
  }

  const arrows = (text) => text.replaceAll(" -> ", " → ");
  const decimals = (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }).format;
  const [whole, cents] = [decimals(0), decimals(2)];
  const money = (amount) => (amount === null ? "" : amount !== 0 && Math.abs(amount) < 9.995 ? cents(amount) : whole(amount));
  const link = (row) => "#workload=" + encodeURIComponent(row.id);

  // The table

  const alphabetical = (field) => ({ first: "ascending", of: (row) => row[field] });
  const largestFirst = (field) => ({ first: "descending", of: (row) => row[field] ?? 0 });
  const orders = {
    name: alphabetical("name"),
    namespace: alphabetical("namespace"),
    team: alphabetical("team"),
    kind: alphabetical("kind"),
    cpu: largestFirst("cpuFreed"),
    memory: largestFirst("memoryFreed"),
    cost: largestFirst("cost"),
    savings: largestFirst("savings"),
    risk: largestFirst("urgency"),
  };
  let sort = byId("workloads").dataset.sort;
  let direction = orders[sort].first;
  let limit = PAGE;

  function matching() {
    const chosen = Object.fromEntries(new FormData(filters));
    const search = chosen.search.trim().toLowerCase();
    const [sign, of] = [direction === "ascending" ? 1 : -1, orders[sort].of];
    return rows
      .filter((row) => ["namespace", "team", "kind"].every((field) => !chosen[field] || row[field] === chosen[field]))
      .filter((row) => (!chosen.only || row[chosen.only]) && row.id.toLowerCase().includes(search))
      .sort((a, b) => sign * ((of(a) > of(b)) - (of(a) < of(b))));
  }

  function tableRow(row) {
    const badge = (tone, text) => element("span", { class: "badge " + tone }, text);
    const move = (label, text) => element("td", { "data-label": label, class: text.includes("->") ? "" : "quiet" }, arrows(text));
    const tone = row.savings > 0 ? "good" : row.savings < 0 ? "warn" : "quiet";
    return element("tr", {},
      element("td", {}, element("a", { href: link(row) }, row.name),
        row.risk && badge("Risk", "at risk"), row.caution && badge("Caution", "caution"), row.noAdvice && badge("Note", row.noAdvice),
        row.decision && badge("Note", row.decision), row.applied && badge("Note", "applied")),
      element("td", {}, row.namespace),
      element("td", {}, row.team),
      element("td", { class: "quiet" }, row.kind),
      move("CPU", row.cpu),
      move("Memory", row.memory),
      move("Replicas", row.replicas),
      element("td", { "data-label": "Costs", class: "number quiet" }, money(row.cost)),
      element("td", { "data-label": "Saves", class: "number " + tone }, row.savings !== null && element("b", {}, money(row.savings))));
  }

  function drawTable() {
    const found = matching();
    const savings = found.reduce((sum, row) => sum + (row.savings ?? 0), 0);
    byId("table").tBodies[0].replaceChildren(...found.slice(0, limit).map(tableRow));
    byId("more").hidden = found.length <= limit;
    byId("tally").textContent = found.length === 0 ? "No workload matches." :
      `Showing ${whole(Math.min(limit, found.length))} of ${whole(found.length)}. Requests freed by all that match: ${money(savings)} a month.`;
    for (const heading of document.querySelectorAll("th[data-sort]")) {
      if (heading.dataset.sort === sort) heading.setAttribute("aria-sort", direction);
      else heading.removeAttribute("aria-sort");
    }
  }

  function refilter() {
    limit = PAGE;
    drawTable();
  }

  function setUpTable() {
    for (const field of ["namespace", "team", "kind"]) {
      const values = [...new Set(rows.map((row) => row[field]))].filter(Boolean).sort();
      filters.elements[field].append(...values.map((value) => new Option(value, value)));
      filters.elements[field].hidden = values.length === 0;
    }
    filters.addEventListener("input", refilter);
    filters.addEventListener("submit", (event) => event.preventDefault());
    byId("table").tHead.addEventListener("click", (event) => {
      const clicked = event.target.closest("th")?.dataset.sort;
      if (!clicked) return;
      const opposite = direction === "ascending" ? "descending" : "ascending";
      [sort, direction] = [clicked, clicked === sort ? opposite : orders[clicked].first];
      refilter();
    });
    byId("table").tBodies[0].addEventListener("click", (event) => {
      if (!event.target.closest("a") && getSelection().isCollapsed) event.target.closest("tr")?.querySelector("a").click();
    });
    byId("more").addEventListener("click", () => {
      limit *= 2;
      drawTable();
    });
    byId("all-risks")?.addEventListener("click", () => {
      filters.reset();
      filters.elements.only.value = "risk";
      [sort, direction] = ["risk", orders.risk.first];
      refilter();
    });
    drawTable();
  }

  // Charts

  const MiB = 2 ** 20;
  const short = (value) => String(Number(value.toPrecision(3)));
  const units = {
    cores: { spell: (v) => (v > 0 && v < 1 ? short(v * 1000) + "m" : short(v)) },
    bytes: {
      spell: (v) => (v >= 1024 * MiB ? short(v / MiB / 1024) + "Gi" : whole(v / MiB) + "Mi"),
      incrs: Array.from({ length: 24 }, (_, i) => MiB * 2 ** i),
    },
    pods: { spell: whole, incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000, 20000] },
  };
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();
  const GAP = 255;
  const unpack = (series) => Array.from(atob(series.points), (c) => (c.charCodeAt(0) === GAP ? null : c.charCodeAt(0) * series.step));
  const day = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" }).format;
  const utc = (seconds) => new Date(seconds * 1000).toISOString();

  function plot(figure, chart, start) {
    const { spell, incrs } = units[chart.unit];
    const data = chart.series.map(unpack);
    const times = data[0].map((_, i) => start + i * chart.series[0].hours * 3600);
    const axis = { stroke: colour("quiet"), grid: { stroke: colour("line"), width: 1 }, ticks: { show: false }, font: "11px system-ui, sans-serif" };
    const line = ({ label, role }) => ({ label, stroke: colour(role), points: { show: false } });
    // A job's hour or two is too short to show as a line.
    const isolated = (u, index) => u.data[index].flatMap((v, i, all) => (v !== null && (all[i - 2] ?? all[i + 2] ?? null) === null ? [i] : []));
    return new uPlot({
      width: figure.clientWidth,
      height: 180,
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
      scales: { y: { range: (_, low, high) => [0, high * 1.08 || 1] } },
      axes: [
        { ...axis, size: 24, space: 70, values: (_, ticks) => ticks.map((t) => (t % 86400 ? utc(t).slice(11, 16) : day(t * 1000))) },
        { ...axis, size: 56, space: 24, incrs, values: (_, ticks) => ticks.map(spell) },
      ],
      series: [
        { label: "UTC", value: (_, t) => (t === null ? "" : utc(t).slice(0, 16).replace("T", " ") + " UTC") },
        ...chart.series.map((series) => ({
          ...line(series),
          width: 1.25,
          fill: series.role === "used" ? colour("used") + "22" : undefined,
          paths: series.role === "present" || series.role === "proposed" ? uPlot.paths.stepped({ align: 1 }) : undefined,
          points: { show: false, filter: isolated, size: 4, fill: colour(series.role) },
          value: (_, v) => (v === null ? "" : spell(v)),
        })),
        ...chart.marks.map((mark) => ({ ...line(mark), width: 2, dash: mark.role === "present" ? [6, 5] : undefined, value: () => "" })),
      ],
    }, [times, ...data, ...chart.marks.map((mark) => times.map(() => mark.value))], figure);
  }

  // One workload

  let drawings = [];

  function drawCharts() {
    for (const drawing of drawings) {
      drawing.plot?.destroy();
      drawing.plot = plot(drawing.figure, drawing.chart, drawing.start);
    }
  }

  function chapterSection(chapter, start) {
    const facts = element("dl", { class: "facts" }, chapter.facts.flatMap((f) => [element("dt", {}, f.label), element("dd", {}, arrows(f.text))]));
    const comparison = element("table", { class: "comparison" }, chapter.comparison.map((cells, row) =>
      element("tr", {}, cells.map((text, column) => element(row ? "td" : "th", column ? { class: "number" } : {}, text)))));
    const figures = chapter.charts.map((chart) => {
      const figure = element("figure", { class: "chart" }, element("figcaption", {}, chart.title));
      drawings.push({ figure, chart, start });
      return figure;
    });
    return element("section", {}, element("h3", {}, chapter.title),
      element("div", { class: "pair" }, element("div", {}, facts, chapter.comparison.length > 0 && comparison), figures.length > 0 && element("div", {}, figures)));
  }

  function patchFigure(patch) {
    const text = element("pre", {}, patch.text);
    const copy = element("button", {}, "Copy");
    copy.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(patch.text);
        copy.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(text); // browsers keep the clipboard from a page served over plain HTTP
        copy.textContent = "Selected: now copy it";
      }
    });
    return element("figure", { class: "patch" }, element("figcaption", {}, element("code", {}, patch.name), copy), text);
  }

  function showWorkload(row) {
    const detail = JSON.parse(byId("detail-" + row.index).textContent);
    const close = element("button", {}, "Close");
    close.addEventListener("click", () => dialog.close());
    dialog.replaceChildren(
      element("header", {}, element("h2", { id: "detail-title" }, row.name + " ", element("span", { class: "quiet" }, `${row.kind} in ${row.namespace}`)), close),
      element("section", {}, element("p", {}, element("b", {}, detail.verdict)),
        element("ul", { class: "steps" }, detail.steps.map((step) => element("li", {}, arrows(step)))),
        detail.findings.map((f) => element("p", { class: "banner " + f.severity }, element("b", {}, f.severity + ": "), f.message + " ", element("code", {}, f.reason)))),
      ...detail.chapters.map((chapter) => chapterSection(chapter, detail.startHour * 3600)));
    if (detail.steps.length > 0) {
      dialog.append(element("section", {}, element("h3", {}, "The patch"), element("p", { class: "quiet" }, detail.advisory),
        element("div", { class: "pair" }, detail.patches.map(patchFigure))));
    }
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
    drawCharts();
  }

  // The address names the open workload, so that a link to it can be sent to its owner.
  function followAddress() {
    for (const drawing of drawings) drawing.plot?.destroy();
    drawings = [];
    const id = new URLSearchParams(location.hash.slice(1)).get("workload");
    const row = rows.find((candidate) => candidate.id === id);
    if (row) showWorkload(row);
    else dialog.close();
  }

  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("close", () => {
    if (!dialog.open && location.hash.startsWith("#workload=")) location.replace("#closed");
  });
  addEventListener("hashchange", followAddress);
  addEventListener("resize", drawCharts);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
  setUpTable();
  followAddress();
})();
