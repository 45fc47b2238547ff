// Uses reports in frames, as a reader would, and posts what it saw. The address names the function to run.
"use strict";

const errors = [];
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const once = (target, event) => new Promise((done) => target.addEventListener(event, done, { once: true }));

async function openReport(address, { width = 1300, scheme = "light" } = {}) {
  const frame = Object.assign(document.createElement("iframe"), { src: address, width, height: 900 });
  frame.style.colorScheme = scheme;
  document.body.replaceChildren(frame);
  await once(frame, "load");
  await painted();
  const view = frame.contentWindow;
  view.addEventListener("error", (event) => errors.push(event.message));
  const all = (selector) => [...view.document.querySelectorAll(selector)];
  const one = (selector) => all(selector)[0];
  return {
    view, all, one,
    texts: (selector) => all(selector).map((node) => node.textContent).join("|"),
    rows: () => `${all("#table tbody tr").length} from ${one("#table tbody a").textContent}`,
    choose(name, value) {
      Object.assign(one(`[name=${name}]`), { value }).dispatchEvent(new Event("input", { bubbles: true }));
    },
    async follow(selector) {
      one(selector).click();
      await once(view, "hashchange");
      await painted();
    },
  };
}

function useTable(page, seen) {
  seen["first page"] = page.rows();
  page.one("#more").click();
  seen["after more"] = page.rows();
  for (const step of ["by name", "by name, reversed"]) {
    page.one("th[data-sort=name] button").click();
    seen[step] = page.rows();
  }
  const choices = [["in a namespace", "namespace", "data"], ["of a team", "team", "green"], ["of a kind", "kind", "StatefulSet"], ["searched", "search", "APP-001"]];
  for (const [step, name, value] of choices) {
    page.choose(name, value);
    seen[step] = page.rows();
  }
  seen.tally = page.texts("#tally");
}

// A chart counts when its canvas has coloured pixels, which its grey axes are not.
function isDrawn(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.some((red, i) => i % 4 === 0 && data[i + 3] > 200 && Math.abs(red - data[i + 2]) > 60);
}

async function useDetail(page, seen) {
  await page.follow("#table tbody td:nth-child(2)");
  seen.title = page.texts("dialog[open] h2");
  seen["charts drawn"] = page.all("dialog canvas").filter(isDrawn).length;
  seen["first legend"] = [...page.one(".u-legend").querySelectorAll(".u-label")].map((node) => node.textContent).join("|");
  seen.replay = [...page.all(".comparison tr").find((row) => row.textContent.startsWith("Core-hours")).cells].map((cell) => cell.textContent).join("|");
  seen.patches = page.texts(".patch code");
  page.view.navigator.clipboard.writeText = async (text) => (seen["copied the patch"] = text.includes("\nkind: Deployment\n") && text.includes("cpu: 250m"));
  page.one(".patch button").click();
  await page.follow("dialog header button");
  const closed = !page.one("dialog").open;
  await page.follow("#table tbody a");
  seen["closes and reopens"] = closed && page.one("dialog").open;
}

async function overflowOnAPhone(address) {
  const page = await openReport(address, { width: 360 });
  const overflow = (node) => node.scrollWidth - node.clientWidth;
  const outside = overflow(page.one("html")) + overflow(page.one("#workloads .card"));
  await page.follow("#table tbody a");
  return outside + overflow(page.one("dialog"));
}

async function tour() {
  const seen = {};
  const background = (page) => page.view.getComputedStyle(page.one("body")).backgroundColor;
  let page = await openReport("/fleet");
  seen.totals = page.texts(".totals strong");
  seen.pool = page.texts(".pool .pair p > b");
  seen.waves = page.texts(".pool .pair > div > .facts > *");
  seen["pool's blockers"] = page.texts(".pool .blockers li");
  useTable(page, seen);
  await page.follow("#all-risks");
  seen["all risks"] = page.rows();
  await useDetail(page, seen);
  seen["resources fetched"] = page.view.performance.getEntriesByType("resource").length;
  const light = background(page);

  page = await openReport("/fleet#workload=shop/Deployment/app-0007", { scheme: "dark" });
  seen.linked = page.texts("dialog[open] h2");
  seen["dark differs"] = background(page) !== light;
  seen["overflow on a phone"] = (await overflowOnAPhone("/fleet")) + (await overflowOnAPhone("/long"));
  seen.empty = (await openReport("/empty")).texts("#tally");

  page = await openReport("/hostile");
  await page.follow("#risks a");
  seen["hostile title"] = page.texts("dialog[open] h2");
  seen["hostile cluster"] = page.texts("h1");
  seen["elements injected"] = page.all("img").length;
  seen["errors while touring"] = errors.join("\n");
  return seen;
}

async function time() {
  async function milliseconds(step) {
    const started = performance.now();
    await step();
    await painted();
    return performance.now() - started;
  }
  let page;
  return {
    small: await milliseconds(async () => (await openReport("/small")).rows()),
    open: await milliseconds(async () => (page = await openReport("/fleet")).rows()),
    sort: await milliseconds(() => page.one("th[data-sort=name] button").click()),
    detail: await milliseconds(() => page.follow("#table tbody a")),
  };
}

({ tour, time })[location.search.slice(1)]()
  .then(JSON.stringify, (error) => error.stack)
  .then((body) => fetch("/answer", { method: "POST", body }));
