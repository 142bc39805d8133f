// SPDX-License-Identifier: GPL-2.0-only
/* The models, events and metrics that page-data.c wrote. */
"use strict";

/**
 * @typedef {{name: string, word: number, mask: bigint}} Field
 *
 * `small` is a hybrid CPU's lesser core. `control` has the bits of a config that the driver ignores.
 * @typedef {{name: string, core: boolean, small: boolean, control: bigint, fields: Field[]}} Pmu
 * @typedef {{name: string, arch: string, year: number, products?: string, pmus: Pmu[], items: Item[]}} Model
 *
 * An event or a metric of one model. Its row has places in `texts`, in the order of COLUMN.
 * @typedef {{model: Model, pmu: string, isMetric: boolean, row: number[], uses: number[]}} Item
 */

/*
 * An event's `pmu` is a place among its model's PMUs. A metric's `rank` is no text either, but its
 * place among the standard metrics, from 1. A metric's row ends in `uses`.
 */
const COLUMN = {
	name: 0, brief: 1, description: 2, pmu: 3, notes: 6,
	terms: 4, config: 5,
	formula: 4, pmus: 5, groups: 7, keywords: 8, parent: 9, rank: 10,
};

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @type {{texts: string[], ignored: string, nameTables: {afterAnyWords: boolean, names: string[][]}[],
 *         abbreviations: Record<string, string[]>, common: string[],
 *         models: {name: string, arch: string, year: number, events: number[][], metrics: any[][],
 *                  pmus: {name: string, core: boolean, small: boolean, control: string,
 *                         fields: [string, number, string][]}[]}[]}}
 */
const stored = JSON.parse(byId("data").textContent || "");
const texts = stored.texts;
const lowerTexts = texts.map(text => text.toLowerCase());

const models = stored.models.map(({pmus, events, metrics, ...facts}) => {
	/** @type {Model} */
	const model = {...facts, items: [], pmus: pmus.map(pmu => ({
		...pmu, control: BigInt(pmu.control),
		fields: pmu.fields.map(([name, word, mask]) => ({name, word, mask: BigInt(mask)})),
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
 * @param {Model[]} among
 * @param {string} name In any letter case.
 * @param {boolean} isMetric
 */
function itemsNamed(among, name, isMetric) {
	const lower = name.toLowerCase();

	return among.flatMap(model => model.items.filter(
		item => item.isMetric == isMetric && lowerTexts[item.row[COLUMN.name]] == lower));
}

/**
 * Of several items with one name, people mean the newest CPU's, and on a hybrid CPU the big core's.
 * @param {Item[]} items
 */
function likeliest(items) {
	/** @param {Item} item */
	const merit = item => 2 * item.model.year - Number(item.model.pmus.some(pmu => pmu.small && pmu.name == item.pmu));

	return items.reduce((best, item) => merit(item) > merit(best) ? item : best);
}

/**
 * The model's event that takes the place of another model's, as find/successor.c finds it.
 * @param {Item} old
 * @param {Model} model
 */
function successorOf(old, model) {
	const referred = /(?:refer to new event|is alias to) ([\w.-]*\w)/i.exec(textOf(old, "brief"))?.[1];
	/** @param {Item} event */
	const onOneUnit = event => event.pmu.replace(/^cpu_core$/, "cpu") == old.pmu.replace(/^cpu_core$/, "cpu");
	/** @type {(event: Item, column: keyof COLUMN) => boolean} */
	const saysTheSame = (event, column) => lowerTexts[event.row[COLUMN[column]]] == lowerTexts[old.row[COLUMN[column]]] &&
		textOf(old, column).includes(" ") && !/deprecated/i.test(textOf(old, column));
	const events = model.items.filter(item => !item.isMetric && onOneUnit(item) && !notesOf(item)["Left out"]);

	return events.find(event => textOf(event, "name") == referred?.toLowerCase()) ||
		events.find(event => textOf(old, "config") && textOf(event, "config") == textOf(old, "config") &&
			(saysTheSame(event, "brief") || saysTheSame(event, "description")));
}
