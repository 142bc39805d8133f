// SPDX-License-Identifier: GPL-2.0-only
/* The controls, the list of results, and the address of what is shown. */
"use strict";

const ROWS_AT_ONCE = 40;
const searchField = /** @type {HTMLInputElement} */ (byId("search"));
const rawField = /** @type {HTMLInputElement} */ (byId("raw"));
const cpuChoice = /** @type {HTMLSelectElement} */ (byId("cpu"));
const pmuChoice = /** @type {HTMLSelectElement} */ (byId("pmu"));
const resultList = byId("results"), detail = byId("detail");

/** @type {Item[][]} */
let found = [];
/** @type {Item | undefined} */
let shown;

function chosenModels() {
	return cpuChoice.value ? models.filter(model => model.name == cpuChoice.value) : models;
}

function fillCpus() {
	if (models.length != 1)
		cpuChoice.append(new Option("All CPUs", ""));
	for (const arch of new Set(models.map(model => model.arch)))
		cpuChoice.append(element("optgroup", {label: arch},
			...models.filter(model => model.arch == arch).map(model => new Option(model.name, model.name))));
}

function fillPmus() {
	const before = pmuChoice.value;
	const names = new Set(chosenModels().flatMap(model => model.pmus.map(pmu => pmu.name)));

	pmuChoice.replaceChildren(new Option("All PMUs", ""), ...[...names].sort().map(name => new Option(name, name)));
	pmuChoice.value = names.has(before) ? before : "";
}

/** @param {Item[]} items Those of one name. */
function resultRow(items) {
	/* Models go by name, so the last is more often a recent one than the first. */
	const item = items[items.length - 1], cpus = new Set(items.map(each => each.model)).size;
	const notes = items.filter(each => !each.isMetric).map(each => textOf(each, "notes")).join();
	const tags = [
		item.isMetric ? "metric" : "",
		cpus > 1 ? `${cpus} CPUs` : cpuChoice.value ? item.pmu : item.model.name,
		notes.includes('"Corrected":') ? "corrected" : notes.includes('"Caveat":') ? "caveat" : "",
	];

	return element("li", {}, element("a", {href: addressOf(item)},
		element("span", {class: "name"}, textOf(item, "name")), " ",
		element("span", {class: "tag"}, tags.filter(Boolean).join(" · ")),
		element("span", {class: "brief faint"}, textOf(item, "brief"))));
}

function markShown() {
	resultList.querySelectorAll("a").forEach((link, i) => {
		if (shown && found[i].includes(shown))
			link.setAttribute("aria-current", "true");
		else
			link.removeAttribute("aria-current");
	});
}

function showMore() {
	const have = resultList.children.length;

	resultList.append(...found.slice(have, have + ROWS_AT_ONCE).map(resultRow));
	byId("more").hidden = resultList.children.length == found.length;
	markShown();
}

function showResults() {
	found = search(searchField.value, chosenModels(), pmuChoice.value);
	byId("count").textContent = !found.length ? "Nothing matches. Try fewer words, or all CPUs." :
		`${found.length.toLocaleString("en")} name${found.length == 1 ? "" : "s"}`;
	resultList.replaceChildren();
	showMore();
	resultList.parentElement?.scrollTo(0, 0);
}

/** @param {string} complaint Why the address shows nothing, if it should. */
function welcome(complaint) {
	return [
		...complaint ? [element("p", {class: "warning"}, complaint)] : [],
		element("p", {}, "Choose an event to see its bits, its spelling for perf, and its known faults."),
		element("p", {class: "faint"}, "Press / to search, the arrow keys to move, and Enter to open."),
	];
}

function showDetail(complaint = "") {
	const decoding = rawField.value.trim() != "";

	document.body.className = decoding ? "decoding" : shown || complaint ? "reading" : "";
	document.title = shown ? `${textOf(shown, "name")} on ${shown.model.name}` : "PMU events";
	detail.replaceChildren(element("a", {class: "back", href: "#"}, "‹ Results"),
		...decoding ? decodedView(rawField.value, chosenModels(), pmuChoice.value) :
			shown ? itemView(shown) : welcome(complaint));
	detail.scrollTo(0, 0);
	markShown();
}

function followAddress() {
	const address = new URLSearchParams(location.hash.slice(1));
	const name = address.get("event") || address.get("metric"), pmu = address.get("pmu");
	const candidates = models.find(model => model.name == address.get("cpu"))?.items.filter(item =>
		item.isMetric == address.has("metric") && textOf(item, "name").toLowerCase() == name?.toLowerCase() &&
		(!pmu || item.pmu == pmu));

	shown = candidates?.find(item => textOf(item, "name") == name) || candidates?.[0];
	rawField.value = "";
	showDetail(name && !shown ? `This page has no ${name} for ${address.get("cpu")}.` : "");
	/* On a narrow screen the results and the detail take turns. */
	if (!resultList.offsetParent || document.activeElement == document.body)
		(shown ? detail : resultList.querySelector("a") || searchField).focus();
}

/** @param {KeyboardEvent} press */
function moveByKey(press) {
	const links = [...resultList.querySelectorAll("a")];
	const at = links.findIndex(link => link == press.target), inSearch = press.target == searchField;

	if (press.ctrlKey || press.metaKey || press.altKey)
		return;
	if (press.key == "Escape" && !searchField.offsetParent)
		location.hash = "";
	else if (press.key == "Escape" && !inSearch || press.key == "/" && !(press.target instanceof HTMLInputElement))
		searchField.focus();
	else if (press.key == "Enter" && inSearch)
		links[0]?.click();
	else if (press.key == "ArrowDown" && (inSearch || at >= 0))
		(links[at + 1] || byId("more")).focus();
	else if (press.key == "ArrowUp" && at >= 0)
		(links[at - 1] || searchField).focus();
	else
		return;
	press.preventDefault();
}

function choose() {
	fillPmus();
	showResults();
	showDetail();
}

searchField.oninput = () => {
	showResults();
	if (rawField.value) {
		rawField.value = "";
		showDetail();
	}
};
rawField.oninput = () => showDetail();
cpuChoice.onchange = pmuChoice.onchange = choose;
byId("more").onclick = () => {
	const first = resultList.children.length;

	showMore();
	resultList.querySelectorAll("a")[first].focus();
};
document.onkeydown = moveByKey;
onhashchange = followAddress;

/* A browser compiles the search only once it has run, which would delay the first keys. */
for (const query of ["e", "st", "load l2"])
	search(query, models, "");
fillCpus();
fillPmus();
showResults();
followAddress();
if (!location.hash)
	searchField.focus();
