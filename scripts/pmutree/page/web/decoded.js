// SPDX-License-Identifier: GPL-2.0-only
/* What the page says of the text in the field Decode. */
"use strict";

const MOST_LINKS = 40;

/**
 * @param {Item[]} events
 * @param {(event: Item) => string} label
 */
function matchList(events, label) {
	const names = [...new Set(events.map(event => textOf(event, "name")))];

	return !names.length ? [element("p", {}, "No event has this encoding.")] : section("Events with this encoding", [
		element("ul", {}, ...names.map(name => element("li", {}, element("code", {}, name + " "),
			...withCommas(events.filter(event => textOf(event, "name") == name).map(event => linkTo(event, label(event))))))),
	]);
}

/** @param {Spelt} spelt */
function speltView(spelt) {
	const {pmu} = spelt, words = eventWords(spelt), exact = eventsEncodedAs(spelt), code = pmu.fields.find(isCode);
	const kin = spelt.model.items.filter(item => !item.isMetric && item.pmu == pmu.name && textOf(item, "config") &&
		code && !((configOf(item)[0] ^ words[0]) & code.mask));
	const closest = kin.filter(event => configOf(event)[0] == words[0]);
	const fields = decodeFields(pmu, words, closest.length ? closest : kin), control = spelt.words[0] & pmu.control;
	const terms = [
		...fields.map(field => `${field.name}=${hex(gather(words[field.word], field.mask))}`),
		...words.flatMap((value, word) => {
			const stray = fields.reduce((bits, field) => field.word == word ? bits & ~field.mask : bits, value);

			return stray ? `${WORD_NAMES[word]}=${hex(stray)}` : [];
		}),
	];

	return element("section", {},
		element("h2", {}, `On ${pmu.name} of ${spelt.model.name}`),
		copyable(`${pmu.name}/${terms}/${spelt.modifiers}`), ...pictures(spelt.words, fields),
		...control ? [element("p", {}, `The bits ${hex(control)} control the counter. Linux ignores them, and sets its own.`)] : [],
		...matchList(exact, event => event.pmu),
		...exact.length ? [] : section("Some with the same event code", linkList((closest.length ? closest : kin).slice(0, MOST_LINKS))));
}

/**
 * @param {string} text
 * @param {Model[]} among
 * @param {string} pmu For a config that names none. Empty for the cores.
 */
function decodedView(text, among, pmu) {
	/** @type {Misspelt[]} */
	const faults = [];
	const spelts = among.flatMap(model => attempt(() => readSpelling(text, model, pmu || "cpu"), faults));

	if (!spelts.length)
		return [
			element("p", {class: "warning"}, among.length == 1 ? faults[0].message : "No CPU takes this. Choose one to see why."),
			element("p", {}, "Type a config or an event: r20d1:u, 0x1b7 0x10001, uncore_imc/event=4,umask=3/ or EVENT:UMASK."),
		];
	return [
		...among.length == 1 ? spelts.map(speltView) : [
			element("h2", {}, text), ...matchList(spelts.flatMap(eventsEncodedAs), event => event.model.name),
			element("p", {class: "faint"}, "Choose a CPU to see the terms."),
		],
		...section("Its address", [copyable(linkToShare({cpu: place.cpu, filter: place.filter, decode: text}))]),
	];
}
