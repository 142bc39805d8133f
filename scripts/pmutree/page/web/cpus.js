// SPDX-License-Identifier: GPL-2.0-only
/* From what people call a CPU to its models, as source/names.c has it. */
"use strict";

/** @param {string} pattern */
function whole(pattern) {
	return new RegExp(`^(?:${pattern})$`);
}

const ignoredWord = whole(stored.ignored);
const nameTables = stored.nameTables.map(({afterAnyWords, names}) => ({
	afterAnyWords, rows: names.map(([pattern, ...means]) => ({pattern: whole(pattern), means})),
}));

/** @param {string} name */
function squeezed(name) {
	return name.toLowerCase().replace(/[ _-]/g, "");
}

/** @param {string} name */
function lastPart(name) {
	return squeezed(name.slice(name.lastIndexOf("/") + 1));
}

/**
 * The name of each model that the text can mean. The page may lack some of them.
 * @param {string} text
 */
function modelNamesOf(text) {
	const words = text.toLowerCase().replace(/^[^:=]*[:=]/, "").replace(/(@| with | w\/|\+[a-z]).*/, "")
		.split(/[\s(),]+/).filter(word => word && !ignoredWord.test(word));
	const exact = models.find(model => model.name == text) || models.find(model => lastPart(model.name) == lastPart(text));

	if (exact)
		return [exact.name];
	for (let first = 0; first < words.length; first++) {
		const name = squeezed(words.slice(first).join(""));
		const model = models.find(model => lastPart(model.name) == name);
		const meant = model ? [model.name] : nameTables.flatMap(({afterAnyWords, rows}) =>
			(afterAnyWords || !first) && rows.find(row => row.pattern.test(name))?.means || []);

		if (meant.length)
			return [...new Set(meant)];
	}
	return [];
}

/** @param {string} text */
function modelsCalled(text) {
	return modelNamesOf(text).flatMap(name => models.filter(model => model.name == name));
}
