// SPDX-License-Identifier: GPL-2.0-only
/* The events and metrics that data.c wrote, and the search over them. */
"use strict";

/**
 * @typedef {{name: string, word: number, mask: bigint}} Field
 * @typedef {{name: string, core: boolean, fields: Field[]}} Pmu
 * @typedef {{name: string, arch: string, pmus: Pmu[], items: Item[]}} Model
 *
 * An event or a metric of one model. Its row has places in `texts`, in the order of COLUMN.
 * @typedef {{model: Model, pmu: string, isMetric: boolean, row: number[], uses: number[]}} Item
 */

/* An event's fourth column is a place among its model's PMUs. A metric's row ends in `uses`. */
const COLUMN = {
	name: 0, brief: 1, description: 2, pmu: 3,
	terms: 4, config: 5, notes: 6,
	formula: 4, unit: 5, threshold: 6, groups: 7, keywords: 8, correction: 9,
};

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @type {{texts: string[], models: {name: string, arch: string, events: number[][], metrics: any[][],
 *         pmus: {name: string, core: boolean, fields: [string, number, string][]}[]}[]}}
 */
const stored = JSON.parse(byId("data").textContent || "");
const texts = stored.texts;
const lowerTexts = texts.map(text => text.toLowerCase());

const models = stored.models.map(({name, arch, pmus, events, metrics}) => {
	/** @type {Model} */
	const model = {name, arch, items: [], pmus: pmus.map(pmu => ({
		...pmu, fields: pmu.fields.map(([name, word, mask]) => ({name, word, mask: BigInt(mask)})),
	}))};

	for (const row of events)
		model.items.push({model, pmu: pmus[row[COLUMN.pmu]].name, isMetric: false, row, uses: []});
	for (const row of metrics)
		model.items.push({model, pmu: texts[row[COLUMN.pmu]], isMetric: true, row, uses: row.pop()});
	return model;
});

/**
 * @param {Item} item
 * @param {keyof COLUMN} column
 */
function textOf(item, column) {
	return texts[item.row[COLUMN[column]]];
}

/** @param {Item} item */
function pmuOf(item) {
	return item.model.pmus[item.row[COLUMN.pmu]];
}

/**
 * The config words, without those at the end that are zero. An event that fits no PMU has none.
 * @param {Item} item
 */
function configOf(item) {
	return textOf(item, "config").split(" ").filter(Boolean).map(BigInt);
}

/**
 * @param {Item} item
 * @returns {Record<string, string>}
 */
function notesOf(item) {
	return JSON.parse(textOf(item, "notes"));
}

/**
 * Whether a text has a word, or matches it if it has a '*'. Each text is tried at most once.
 * @param {string} word
 * @returns {(place: number) => boolean}
 */
function matcher(word) {
	const parts = word.split("*"), known = new Int8Array(texts.length);
	/** @param {string} text */
	const matches = text => {
		let at = 0;

		return parts.length == 1 ? text.includes(word) :
			text.startsWith(parts[0]) && text.endsWith(parts[parts.length - 1]) &&
			parts.every(part => (at = text.indexOf(part, at)) >= 0 && (at += part.length) >= 0);
	};

	return place => (known[place] ||= matches(lowerTexts[place]) ? 1 : -1) > 0;
}

const NO_MATCH = 5;

/**
 * Lower is better: the whole name, its end, any part of it, the short description, the rest.
 * @param {Item} item
 * @param {string[]} words
 * @param {((place: number) => boolean)[]} tests
 */
function rankOf({row, isMetric}, words, tests) {
	let rank = 2;

	for (let i = 0; i < words.length; i++) {
		const has = tests[i];

		if (has(row[COLUMN.name]))
			continue;
		if (words[i].includes("*"))
			return NO_MATCH;
		if (has(row[COLUMN.brief]))
			rank = Math.max(rank, 3);
		else if (isMetric ? has(row[COLUMN.groups]) || has(row[COLUMN.keywords]) : has(row[COLUMN.description]))
			rank = 4;
		else
			return NO_MATCH;
	}
	if (rank > 2 || words.length != 1 || !lowerTexts[row[COLUMN.name]].endsWith(words[0]))
		return rank;
	return lowerTexts[row[COLUMN.name]] == words[0] ? 0 : 1;
}

/**
 * Gives the items that have every word, best first, with those of one name together.
 * @param {string} query
 * @param {Model[]} among
 * @param {string} pmu Empty for any.
 */
function search(query, among, pmu) {
	const words = query.toLowerCase().split(/\s+/).filter(Boolean), tests = words.map(matcher);
	/** @type {{rank: number, items: Item[]}[]} */
	const found = [];
	/* For each name, of an event and of a metric, one more than its place in `found`. */
	const places = new Int32Array(2 * texts.length);

	for (const model of among) {
		for (const item of model.items) {
			const rank = pmu && item.pmu != pmu ? NO_MATCH : rankOf(item, words, tests);
			const key = 2 * item.row[COLUMN.name] + Number(item.isMetric);

			if (rank != NO_MATCH && places[key])
				found[places[key] - 1].items.push(item);
			else if (rank != NO_MATCH)
				places[key] = found.push({rank, items: [item]});
		}
	}
	/* Among equals, a name that more CPUs have is more likely meant. */
	return found.sort((a, b) => a.rank - b.rank ||
		(among.length > 1 ? b.items.length - a.items.length : 0)).map(group => group.items);
}

/**
 * The items of every model that have this one's name.
 * @param {Item} item
 */
function namesakes(item) {
	const name = lowerTexts[item.row[COLUMN.name]];

	return models.flatMap(model => model.items.filter(
		other => other.isMetric == item.isMetric && lowerTexts[other.row[COLUMN.name]] == name));
}
