// SPDX-License-Identifier: GPL-2.0-only
/* Events as people paste them. selftests/spellings.py keeps this in step with the program's parser. */
"use strict";

/**
 * What a spelling means on one PMU. `event` is the one that it names, if it names any.
 * @typedef {{model: Model, pmu: Pmu, words: bigint[], event?: Item, modifiers: string}} Spelt
 */

const PERF_MODIFIERS = /^[ukhGHIDepPSWbX]*$/;
const RAW = /^r(?:0x)?([\da-fA-F]{1,16})$/, NUMBER = /^(0x[\da-f]+|\d+)$/i;
/* These terms set no bits of a config. */
const IDLE_TERMS = ["name", "metric-id", "percore", "period"];
/** libpfm4's modifiers that are terms, on a core and elsewhere. @type {Map<string, string[]>} */
const LIBPFM_TERMS = new Map([["c", ["cmask", "thresh"]], ["e", ["edge"]], ["i", ["inv"]], ["t", ["any", "thresh"]],
	["ldlat", ["ldlat"]], ["intx", ["in_tx"]], ["intxcp", ["in_tx_cp"]]]);

/** Its message says what is wrong with a spelling. */
class Misspelt extends Error {}

/** @param {string} text */
function isConfig(text) {
	return RAW.test(text) || /^\d/.test(text);
}

/** @param {string} text */
function isMoreThanAName(text) {
	return !/[*?[]/.test(text) && /[:=,]|\/.*\/.|(^|\/)(r(0x)?[\da-fA-F]+|0x[\da-fA-F]+)\b(?![.-])/.test(text);
}

/** @param {string} text */
function numberOf(text) {
	const value = RAW.test(text) ? BigInt(text.replace(RAW, "0x$1")) : NUMBER.test(text) ? BigInt(text) : -1n;

	if (value >> 64n)
		throw new Misspelt(`"${text}" is not a number of 64 bits. Hex needs 0x.`);
	return value;
}

/**
 * "cpu" stands for each kind of core. An instance, such as uncore_imc_0, is encoded as the others are.
 * @param {Model} model
 * @param {string} name
 */
function pmusCalled(model, name) {
	for (const wanted of [name.toLowerCase(), name.toLowerCase().replace(/_\d+$/, "")]) {
		const found = model.pmus.filter(pmu => [wanted, "uncore_" + wanted, wanted + "_0"].includes(pmu.name) ||
			wanted == "cpu" && pmu.core);

		if (found.length)
			return found.sort((a, b) => Number(a.small) - Number(b.small));
	}
	return [];
}

/**
 * @param {Spelt} spelt
 * @param {string} name
 */
function fieldNamed(spelt, name) {
	const word = WORD_NAMES.indexOf(name);
	const field = word >= 0 ? {name, word, mask: (1n << 64n) - 1n} : spelt.pmu.fields.find(field => field.name == name);

	if (!field)
		throw new Misspelt(`${spelt.pmu.name} has no event or term named ${name}.`);
	return field;
}

/**
 * As in perf, the bits of a term are added to those that are already there.
 * @param {Spelt} spelt
 * @param {string} name
 * @param {bigint} value
 */
function addTerm(spelt, name, value) {
	const {word, mask} = fieldNamed(spelt, name);

	if (value > gather(mask, mask))
		throw new Misspelt(`${name}=${hex(value)} is too wide for its field.`);
	spelt.words[word] |= spread(value, mask);
}

/**
 * @param {Model} model
 * @param {Pmu} pmu
 * @param {Item | undefined} event
 * @returns {Spelt}
 */
function speltOf(model, pmu, event) {
	const config = event ? configOf(event) : [];

	return {model, pmu, event, words: WORD_NAMES.map((_, word) => config[word] || 0n), modifiers: ""};
}

/**
 * @param {Model} model
 * @param {string} name
 */
function encodedEvents(model, name) {
	return itemsNamed([model], name, false).filter(event => textOf(event, "config") && !notesOf(event)["Left out"])
		.sort((a, b) => Number(pmuOf(a).small) - Number(pmuOf(b).small));
}

/**
 * PMU/ITEM,.../ or EVENT/ITEM,.../, where an item is a term, a raw config or an event.
 * @param {Model} model
 * @param {string} head
 * @param {string[]} items
 */
function readSlashes(model, head, items) {
	const pmus = pmusCalled(model, head);
	const name = pmus.length ? items.find(item => encodedEvents(model, item).length) : head;
	const spelts = name == undefined ? pmus.map(pmu => speltOf(model, pmu, undefined)) :
		encodedEvents(model, name).filter(event => !pmus.length || pmus.includes(pmuOf(event)))
			.map(event => speltOf(model, pmuOf(event), event));
	/** @type {Misspelt[]} */
	const faults = [];
	/* One kind of core may lack a term that the other has. */
	const sound = spelts.filter(spelt => attempt(() => {
		for (const [term, value] of items.filter(item => item != name).map(item => item.split("=")))
			if (RAW.test(term))
				addTerm(spelt, "config", numberOf(term));
			else if (!IDLE_TERMS.includes(term.toLowerCase()))
				addTerm(spelt, term.toLowerCase(), value == undefined ? 1n : numberOf(value));
		return [spelt];
	}, faults).length);

	if (!sound.length)
		throw faults[0] || new Misspelt(`${model.name} has no ${pmus.length ? `${name} on ${head}` : `PMU or event named ${head}`}.`);
	return sound;
}

/**
 * libpfm4's "c=2" or "u", perf's letters, or Intel's "c2" and "u1", which replace a field of the event.
 * @param {Spelt} spelt
 * @param {string} part
 */
function addLibpfmModifier(spelt, part) {
	const [, key, number] = /^([^=\d]*)=?(.*)$/.exec(part.toLowerCase()) || [];
	const isIntels = /^[ceiu]\d/i.test(part);
	const terms = isIntels && key == "u" ? ["umask"] : LIBPFM_TERMS.get(key);

	if (PERF_MODIFIERS.test(part) && !/^[eI]$/.test(part)) {
		spelt.modifiers += part;
	} else if (terms) {
		const field = fieldNamed(spelt, spelt.pmu.core ? terms[0] : terms[terms.length - 1]);
		const before = gather(spelt.words[field.word], field.mask), value = numberOf(number || "1");

		if (isIntels)
			spelt.words[field.word] &= ~field.mask;
		else if (before && before != value)
			throw new Misspelt(`The event already has ${field.name}=${hex(before)}.`);
		addTerm(spelt, field.name, value);
	} else if (/^[ukh]$/.test(key) && /^[01]?$/.test(number)) {
		spelt.modifiers += number == "0" ? "" : key;
	} else if (key == "precise" && /^[0-3]?$/.test(number)) {
		spelt.modifiers += "p".repeat(Number(number || 1));
	} else if (key != "period") {
		throw new Misspelt(`"${part}" is no unit mask of the event, and no modifier.`);
	}
}

/**
 * NAME:MODIFIERS, or libpfm4's EVENT:UMASK:MODIFIER.
 * @param {Model} model
 * @param {string[]} parts
 */
function readColons(model, parts) {
	const isPerfs = parts.length == 2 && PERF_MODIFIERS.test(parts[1]) && encodedEvents(model, parts[0]).length;
	let count = isPerfs ? 1 : parts.length;

	while (count && !encodedEvents(model, parts.slice(0, count).join(".")).length)
		count--;
	if (!count)
		throw new Misspelt(`${model.name} has no event named ${parts.slice(0, 2).join(":")}.`);
	return encodedEvents(model, parts.slice(0, count).join(".")).map(event => {
		const spelt = speltOf(model, pmuOf(event), event);

		for (const part of parts.slice(count)) {
			if (isPerfs)
				spelt.modifiers = part;
			else if (count == 2 && encodedEvents(model, `${parts[0]}.${part}`).length)
				throw new Misspelt("With two unit masks it may count something else. Give each as an event of its own.");
			else
				addLibpfmModifier(spelt, part);
		}
		return spelt;
	});
}

/**
 * Takes the operands of "pmutree decode". Throws a Misspelt.
 * @param {string} text
 * @param {Model} model
 * @param {string} pmu For a config or terms that name none.
 */
function readSpelling(text, model, pmu) {
	const operands = text.trim().replace(/\s*([,=/])\s*/g, "$1").split(/\s+/);

	if (operands.length > 1 && !isConfig(operands[0]))
		pmu = operands.shift() || pmu;
	if (operands.length > WORD_NAMES.length)
		throw new Misspelt(`An event has at most ${WORD_NAMES.length} config words.`);
	if (operands.length > 1)
		return readSlashes(model, pmu, operands.map((word, i) => `${WORD_NAMES[i]}=${word}`));
	const [first, ...others] = operands[0].split(":");
	const bare = !first.includes("/") && (isConfig(first) || first.includes("="));
	const slashed = bare ? `${pmu}/${/^\d/.test(first) ? "config=" : ""}${first}/${others.join(":")}` : operands[0];
	const [, head, body, modifiers] = /^([^/]*)\/([^/]*)\/?:?(.*)$/.exec(slashed) || [];

	if (head == undefined)
		return readColons(model, [first, ...others]);
	if (!PERF_MODIFIERS.test(modifiers))
		throw new Misspelt(`"${modifiers}" is not made of perf's modifiers.`);
	return readSlashes(model, head, body.split(",").filter(Boolean)).map(spelt => ({...spelt, modifiers}));
}

/**
 * Gives what `read` does or, if that throws a Misspelt, nothing.
 * @param {() => Spelt[]} read
 * @param {Misspelt[]} faults Gets what was thrown.
 */
function attempt(read, faults = []) {
	try {
		return read();
	} catch (fault) {
		if (!(fault instanceof Misspelt))
			throw fault;
		faults.push(fault);
		return [];
	}
}

/**
 * The words without the bits that only control the counter.
 * @param {Spelt} spelt
 */
function eventWords({pmu, words}) {
	return words.map((value, word) => word ? value : value & ~pmu.control);
}

/** @param {Spelt} spelt */
function eventsEncodedAs(spelt) {
	const config = eventWords(spelt).map(hex).join(" ").replace(/( 0x0)+$/, "");

	return spelt.model.items.filter(item => !item.isMetric && item.pmu == spelt.pmu.name && textOf(item, "config") == config);
}
