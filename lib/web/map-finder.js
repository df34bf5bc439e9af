// The box that finds a node or a column by its name or its description.
"use strict";

/** @typedef {{vertex: MapVertex, slot?: MapSlot}} MapHit */

class MapFinder {
	static #MOST = 30;
	static #made = 0;

	#id = `map-hits-${MapFinder.#made++}`;
	/** @type {MapHit[]} */
	#hits = [];
	#current = 0;
	/** @type {(MapHit & {name: string, text: string})[] | undefined} In lower case. */
	#entries;
	#list = dom.make("div", {
		id: this.#id,
		class: "map-menu map-hits",
		role: "listbox",
		tabindex: -1,
		hidden: true,
		// The box keeps the focus, or the list would close before the click.
		mousedown: (event) => event.preventDefault(),
	});
	input = dom.make("input", {
		class: "control",
		type: "search",
		placeholder: "Find",
		role: "combobox",
		"aria-label": "Find in the map",
		"aria-controls": this.#id,
		"aria-expanded": "false",
		input: () => this.#search(),
		focus: () => this.#search(),
		blur: () => this.#show(false),
		keydown: (event) => this.#press(event),
	});
	element = dom.make("div", { class: "map-finder" }, this.input, this.#list);

	/** @param {MapView} view */
	constructor(view) {
		this.view = view;
	}

	/** Call it when the model has grown. */
	forget() {
		this.#entries = undefined;
	}

	#listEntries() {
		const nearest = this.view.model.vertices.slice().sort(
			(a, b) => Math.abs(a.level) - Math.abs(b.level),
		);
		return nearest.flatMap((vertex) =>
			[undefined, ...vertex.slots.values()].map((slot) => {
				const about = slot ? slot.column.comment : vertex.node.description;
				const name = (slot?.column ?? vertex.node).name.toLowerCase();
				const text = `${MapWords.fullName(vertex, slot)} ${about ?? ""}`.toLowerCase();
				return { vertex, slot, name, text };
			}),
		);
	}

	/** A whole name is best, then a part of one. Among equals, nodes come before columns. */
	#search() {
		const words = this.input.value.toLowerCase().split(/\s+/).filter(Boolean);
		const last = words.at(-1)?.split(".").at(-1) ?? "";
		/** @type {MapHit[][]} */
		const grades = [[], [], [], [], [], []];
		for (const entry of words.length ? (this.#entries ??= this.#listEntries()) : []) {
			if (words.every((word) => entry.text.includes(word))) {
				const grade = Number(entry.name !== last) + Number(!entry.name.includes(last));
				grades[2 * grade + Number(Boolean(entry.slot))].push(entry);
			}
		}
		const all = grades.flat();
		const rest = all.length - MapFinder.#MOST;
		const note = all.length ? rest > 0 && `and ${rest} more` : "Nothing in this map matches";
		this.#hits = all.slice(0, MapFinder.#MOST);
		const options = this.#hits.map((hit, i) => this.#option(hit, i));
		dom.fill(this.#list, options, note && dom.make("p", { class: "muted" }, note));
		this.#show(words.length > 0);
		this.#mark(0);
	}

	/**
	 * @param {MapHit} hit
	 * @param {number} place
	 */
	#option({ vertex, slot }, place) {
		const where = slot ? `column of ${MapWords.fullName(vertex)}` : vertex.node.place;
		return dom.make(
			"div",
			{ id: `${this.#id}-${place}`, role: "option", click: () => this.#pick(place) },
			dom.make("span", { class: "map-name" }, (slot?.column ?? vertex.node).name),
			dom.make("span", { class: "map-field muted" }, where),
		);
	}

	/** @param {boolean} isShown */
	#show(isShown) {
		this.#list.hidden = !isShown;
		this.input.setAttribute("aria-expanded", String(isShown));
	}

	/** @param {number} place */
	#mark(place) {
		this.#current = place;
		this.#hits.forEach((_, i) =>
			this.#list.children[i].setAttribute("aria-selected", String(i === place)),
		);
		this.#list.children[place]?.scrollIntoView({ block: "nearest" });
		this.input.setAttribute("aria-activedescendant", `${this.#id}-${place}`);
	}

	/** @param {number} place */
	#pick(place) {
		const hit = this.#hits[place];
		if (hit) {
			this.view.goTo(hit.vertex, hit.slot);
		}
	}

	/** @param {KeyboardEvent} event */
	#press(event) {
		const count = this.#hits.length;
		// While Chinese is being composed, Enter and the arrows belong to the input method.
		if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key)) {
			return;
		}
		event.preventDefault();
		event.stopPropagation();
		if (event.key === "Enter") {
			this.#pick(this.#current);
		} else if (event.key === "Escape") {
			this.view.stage.element.focus();
		} else if (count) {
			this.#mark((this.#current + (event.key === "ArrowUp" ? count - 1 : 1)) % count);
		}
	}
}
