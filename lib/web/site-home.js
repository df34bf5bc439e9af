// The front page, with what is recommended, and the page that lists domains and sources.
"use strict";

/**
 * @typedef {{root: string, description?: string, reason: string, created?: string}} SiteAdvice
 * @typedef {{name: string, description?: string, depth: number, count: number}} SiteDomain
 */

const siteHome = {
	MOST_ON_FRONT: 8,

	/**
	 * The values of a facet of places, each with its count, the commonest first.
	 * @param {SitePlace[]} places
	 * @param {string} facet
	 */
	tally(places, facet) {
		/** @type {Map<string, number>} */
		const counts = new Map();
		for (const { labels, count } of places) {
			for (const [, value] of labels.filter((label) => label[0] === facet)) {
				counts.set(value, (counts.get(value) ?? 0) + count);
			}
		}
		return [...counts].sort((a, b) => b[1] - a[1]);
	},

	/**
	 * @param {SitePlace[]} places
	 * @returns {[string, string, string][]}
	 */
	typeFigures(places) {
		return siteHome
			.tally(places, "type")
			.sort((a, b) => Number(b[0] === "tab") - Number(a[0] === "tab"))
			.map(([type, count]) => [
				siteText.type(type, count),
				siteText.count(count),
				siteText.address("search", { type }),
			]);
	},

	/**
	 * @param {string | undefined} href
	 * @param {string} icon
	 * @param {string} name
	 * @param {string | undefined} description
	 * @param {string} note
	 */
	panel(href, icon, name, description, note) {
		return dom.make(
			"a",
			{ class: "site-panel", href },
			dom.make("b", {}, siteUi.icon(icon), dom.make("span", {}, name)),
			description && dom.make("p", {}, description),
			siteUi.muted(note),
		);
	},

	/** @param {SiteAdvice} advice */
	advice({ root, description, created }) {
		const { type, name, place } = siteText.parse(root);
		const note = created ? `${place} · created ${siteText.day(created)}` : place;
		return siteHome.panel(siteText.addressOf(root), type, name, description, note);
	},

	/**
	 * @param {number} count
	 * @param {string} noun
	 */
	amount(count, noun) {
		return `${siteText.count(count)} ${noun}${count === 1 ? "" : "s"}`;
	},

	/**
	 * @param {string} title
	 * @param {DomChild} control
	 * @param {HTMLElement[]} panels
	 */
	section(title, control, panels) {
		return (
			panels.length > 0 &&
			dom.make(
				"section",
				{},
				siteUi.box("heading", dom.make("h2", {}, title), control),
				siteUi.box("panels", panels),
			)
		);
	},

	/** @param {string} department */
	async recommendations(department) {
		const { departments } = siteData.manifest;
		const number = Math.max(0, departments.indexOf(department));
		/** @type {SiteAdvice[]} */
		const advice = await siteData.piece("advice", number);
		const [used, fresh] = ["used", "new"].map((reason) =>
			advice.filter((each) => each.reason === reason).map(siteHome.advice),
		);
		const chooser =
			departments.length > 1 &&
			siteUi.chooser(
				"Department",
				departments.slice().sort().map((name) => [name, name || "Everyone"]),
				departments[number],
				(name) => siteText.address("", name ? { department: name } : {}),
			);
		return [
			siteHome.section(number ? `Most used by ${department}` : "Most used", chooser, used),
			siteHome.section("New", used.length === 0 && chooser, fresh),
		];
	},

	/**
	 * @param {URLSearchParams} query
	 * @returns {Promise<SiteView>}
	 */
	async front(query) {
		const [places, recommendations, domains] = await Promise.all([
			siteData.places(),
			siteHome.recommendations(query.get("department") ?? ""),
			/** @type {Promise<SiteDomain[]>} */ (siteData.piece("domains")),
		]);
		const all = () => dom.make("a", { href: siteText.address("browse") }, "Browse all");
		const tops = domains
			.filter((domain) => domain.depth === 0)
			.sort((a, b) => b.count - a.count)
			.slice(0, siteHome.MOST_ON_FRONT)
			.map(({ name, description, count }) =>
				siteHome.panel(
					siteText.address("search", { domain: name }),
					"domain",
					name,
					description,
					siteHome.amount(count, "asset"),
				),
			);
		const databases = siteHome
			.tally(places, "db")
			.slice(0, siteHome.MOST_ON_FRONT)
			.map(([db, count]) =>
				siteHome.panel(
					siteText.address("search", { db }),
					"db",
					db,
					"",
					siteHome.amount(count, "table"),
				),
			);
		const hero = siteUi.box(
			"hero",
			dom.make("h1", {}, "Find data, and see where it comes from"),
			dom.make("p", {}, "Search above by name, description, column, comment, owner or tag."),
			siteUi.tiles(siteHome.typeFigures(places)),
		);
		return {
			title: "",
			body: [
				hero,
				places.length === 0 &&
					siteUi.empty("There is nothing here", "The catalog has no assets to show."),
				...recommendations,
				siteHome.section("Domains", all(), tops),
				siteHome.section("Databases", all(), databases),
			],
		};
	},

	/**
	 * @param {DomChild} link
	 * @param {number} depth
	 * @param {number} count
	 * @param {string} [description]
	 */
	branch(link, depth, count, description) {
		const name = dom.make("span", {}, link, " ", description && siteUi.muted(description));
		const row = dom.make(
			"li",
			{ "data-depth": depth },
			name,
			siteUi.muted(siteText.count(count)),
		);
		name.style.paddingInlineStart = `${depth * 20}px`;
		return row;
	},

	/**
	 * @param {SitePlace[]} places
	 * @param {string} source
	 * @param {number} count
	 */
	sourceBranches(places, source, count) {
		const own = places.filter((place) => siteMatch.admits([["source", source]], place.labels));
		return [siteHome.branch(siteUi.filter("source", source), 0, count)].concat(
			own.map((place) => {
				const { type, db } = Object.fromEntries(place.labels);
				const href = siteText.address("search", db ? { db } : { source, type });
				const name = db ? db.slice(source.length + 1) : siteText.type(type, 2);
				const link = dom.make(
					"a",
					{ href, class: "site-link" },
					siteUi.icon(db ? "db" : type),
					name,
				);
				return siteHome.branch(link, 1, place.count);
			}),
		);
	},

	/** @returns {Promise<SiteView>} */
	async browse() {
		const [places, domains] = await Promise.all([
			siteData.places(),
			/** @type {Promise<SiteDomain[]>} */ (siteData.piece("domains")),
		]);
		/** @param {HTMLElement[]} rows */
		const tree = (rows) => rows.length > 0 && dom.make("ul", { class: "site-tree" }, rows);
		const byDomain = domains.map(({ name, depth, count, description }) =>
			siteHome.branch(siteUi.filter("domain", name), depth, count, description),
		);
		const bySource = siteHome
			.tally(places, "source")
			.flatMap(([source, count]) => siteHome.sourceBranches(places, source, count));
		return {
			title: "Browse",
			body: [
				dom.make("h1", {}, "Browse"),
				siteUi.box(
					"grid",
					siteUi.card(
						"By domain",
						tree(byDomain) || siteUi.muted("No asset has a domain yet."),
					),
					siteUi.card("By source", tree(bySource)),
				),
			],
		};
	},
};
