// SPDX-License-Identifier: GPL-2.0-only
/* What the page says of one event, one metric or one raw config. */
"use strict";

const WARNINGS = ["Corrected", "Wrong", "Caveat", "Left out"];
const MOST_LINKS = 40;

/** @param {Item} item */
function addressOf(item) {
	return "#" + new URLSearchParams({
		cpu: item.model.name, pmu: item.pmu, [item.isMetric ? "metric" : "event"]: textOf(item, "name"),
	});
}

/**
 * @param {Item} item
 * @param {string} text
 */
function linkTo(item, text = textOf(item, "name")) {
	return element("a", {href: addressOf(item)}, text);
}

/** @param {Node[]} nodes */
function withCommas(nodes) {
	return nodes.flatMap((node, i) => i ? [", ", node] : [node]);
}

/**
 * @param {string} title
 * @param {Node[]} content
 */
function section(title, content) {
	return content.length ? [element("h3", {}, title), ...content] : [];
}

/** @param {Item[]} items */
function linkList(items) {
	return items.length ? [element("p", {class: "name"}, ...withCommas(items.map(item => linkTo(item))))] : [];
}

/** @param {string} text */
function copyable(text) {
	const code = element("code", {}, text);
	const button = element("button", {type: "button", "aria-live": "polite"}, "Copy");

	button.onclick = () => navigator.clipboard.writeText(text).then(() => button.textContent = "Copied", () => {
		getSelection()?.selectAllChildren(code);
		button.textContent = "Press Ctrl+C";
	});
	button.onblur = () => button.textContent = "Copy";
	return element("div", {class: "copy"}, code, button);
}

/** @param {[string, string][]} pairs */
function facts(pairs) {
	const given = pairs.filter(([, text]) => text);

	return [
		...given.filter(([label]) => WARNINGS.includes(label)).map(
			([label, text]) => element("p", {class: "warning"}, element("b", {}, label + ": "), text)),
		element("dl", {}, ...given.filter(([label]) => !WARNINGS.includes(label)).flatMap(
			([label, text]) => [element("dt", {}, label), element("dd", {}, text)])),
	];
}

/** @param {Item} event */
function perfSpelling(event) {
	return `${event.pmu}/${textOf(event, "terms")}/`;
}

/**
 * A row for each encoding or formula that other CPUs give the name.
 * @param {Item} item
 */
function elsewhere(item) {
	/** @param {Item} other */
	const spelling = other => other.isMetric ? textOf(other, "formula") : perfSpelling(other);
	/** @type {Map<string, Item[]>} */
	const rows = new Map([[spelling(item), []]]);

	for (const other of namesakes(item))
		if (other != item)
			rows.set(spelling(other), [...rows.get(spelling(other)) || [], other]);
	const entries = [...rows].filter(([, items]) => items.length).map(([text, items], i) => element("li", {},
		text == spelling(item) ? "The same: " :
			item.isMetric ? `Formula ${i + 1}: ` : element("code", {}, text + " "),
		...withCommas(items.map(other => linkTo(other, other.model.name +
			(other.pmu.startsWith("cpu_") && other.isMetric ? ` (${other.pmu})` : ""))))));

	return section("On other CPUs", entries.length ? [element("ul", {}, ...entries)] : []);
}

/** @param {Item} event */
function eventParts(event) {
	return [
		copyable(perfSpelling(event)),
		...facts(Object.entries(notesOf(event))),
		...pictures(configOf(event), fieldsOf(event)),
	];
}

/** @param {Item} metric */
function metricParts(metric) {
	const uses = metric.uses.map(place => metric.model.items[place]);
	const name = textOf(metric, "name");

	return [
		...(/^[\w.-]+$/.test(name) ? [copyable(`pmutree stat -M ${name}`)] : []),
		...facts([["Corrected", textOf(metric, "correction")], ["Scale and unit", textOf(metric, "unit")],
			["High if", textOf(metric, "threshold")], ["Groups", textOf(metric, "groups")]]),
		...section("Formula", [element("code", {}, textOf(metric, "formula"))]),
		...section("Its events", linkList([...new Set(uses.filter(item => !item.isMetric))])),
		...section("Its metrics", linkList(uses.filter(item => item.isMetric))),
	];
}

/** @param {Item} item */
function itemView(item) {
	const brief = textOf(item, "brief"), description = textOf(item, "description");
	const place = item.model.items.indexOf(item);

	return [
		element("h2", {}, textOf(item, "name")),
		element("p", {class: "faint"}, `${item.isMetric ? "Metric" : "Event"} of ${item.model.name}, ${item.pmu}`),
		...[description.startsWith(brief) ? "" : brief, description].filter(Boolean).map(text => element("p", {}, text)),
		...item.isMetric ? metricParts(item) : eventParts(item),
		...section("Metrics that use it", linkList(item.model.items.filter(other => other.uses.includes(place)))),
		...elsewhere(item),
		...section("Its address", [copyable(location.href.split("#")[0] + addressOf(item))]),
	];
}

/**
 * @param {string} text
 * @param {Model[]} among
 * @param {string} pmuName Empty for the core PMUs.
 */
function decodedView(text, among, pmuName) {
	const words = parseConfig(text);

	if (!words)
		return [element("p", {}, "Type a config as perf takes it: r1b7, or 0x1b7 and then config1.")];
	const events = among.flatMap(model => model.items).filter(
		item => !item.isMetric && (pmuName ? item.pmu == pmuName : pmuOf(item).core) && textOf(item, "config"));
	const spelt = words.map(hex).join(" ").replace(/( 0x0)+$/, "");
	const exact = events.filter(event => textOf(event, "config") == spelt);
	const names = [...new Set(exact.map(event => textOf(event, "name")))];
	const matches = element("ul", {}, ...names.map(name => element("li", {}, element("code", {}, name + " "),
		...withCommas(exact.filter(event => textOf(event, "name") == name).map(
			event => linkTo(event, among.length > 1 ? event.model.name : event.pmu))))));
	const found = names.length ? section("Events with this encoding", [matches]) :
		[element("p", {}, "No event has this encoding.")];

	if (among.length > 1 || !events.length)
		return [element("h2", {}, spelt), ...found, element("p", {class: "faint"}, "Choose a CPU to see the terms.")];
	const pmu = pmuOf(exact[0] || events[0]), code = pmu.fields.find(isCode);
	const kin = events.filter(event => pmuOf(event) == pmu && code && !((configOf(event)[0] ^ words[0]) & code.mask));
	const closest = kin.filter(event => configOf(event)[0] == words[0]);
	const fields = decodeFields(pmu, words, closest.length ? closest : kin);
	const terms = [
		...fields.map(field => `${field.name}=${hex(gather(words[field.word], field.mask))}`),
		...words.flatMap((value, word) => {
			const stray = fields.reduce((bits, field) => field.word == word ? bits & ~field.mask : bits, value);

			return stray ? `${WORD_NAMES[word]}=${hex(stray)}` : [];
		}),
	];

	return [
		element("h2", {}, spelt), copyable(`${pmu.name}/${terms}/`), ...pictures(words, fields), ...found,
		...names.length ? [] : section("Some with the same event code",
			linkList((closest.length ? closest : kin).slice(0, MOST_LINKS))),
	];
}
