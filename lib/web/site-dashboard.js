// The dashboard: how much there is, how it grows, how well it is looked after, and how fresh.
"use strict";

/**
 * @typedef {object} SiteDatabase All but the first are sums over its tables.
 * @property {string} first The root of one of them.
 * @property {number} tables
 * @property {number} bytes
 * @property {number} owned
 * @property {number} described
 * @property {number} linked
 * @property {number} columns
 * @property {number} comments
 *
 * @typedef {Exclude<keyof SiteDatabase, "first">} SiteSum
 *
 * @typedef {object} SiteFigures
 * @property {SiteDatabase[]} databases
 * @property {{root: string, bytes: number}[]} largest
 * @property {{time: string, tables: number, bytes: number}[]} growth
 * @property {{name: string, state: string, loaded?: string}[]} sources
 */

const siteDashboard = {
	/** @type {{name: string, part: SiteSum, whole: SiteSum, lacks: string}[]} */
	COVERAGE: [
		{ name: "Owners", part: "owned", whole: "tables", lacks: "owner" },
		{ name: "Descriptions", part: "described", whole: "tables", lacks: "description" },
		{ name: "Column comments", part: "comments", whole: "columns", lacks: "comments" },
		{ name: "Lineage", part: "linked", whole: "tables", lacks: "lineage" },
	],
	MOST_RANKED: 10,

	/** @param {(key: SiteSum) => number} sum */
	coverage(sum) {
		const gauges = siteDashboard.COVERAGE.filter(({ whole }) => sum(whole) > 0).map(
			({ name, part, whole, lacks }) => {
				const [done, all] = [part, whole].map(sum);
				const href = siteText.address("search", { lacks });
				const words = [
					dom.make("b", {}, name),
					siteUi.muted(`${siteText.short(done)} of ${siteText.short(all)} ${whole}`),
					done < all && dom.make("a", { href }, "See the gaps"),
				];
				return siteUi.box("gauge", siteChart.ring(done / all), dom.make("div", {}, words));
			},
		);
		return siteUi.card("Coverage", gauges.length > 0 && siteUi.box("rings", gauges));
	},

	/** @param {SiteFigures["growth"]} growth */
	growth(growth) {
		if (growth.length < 2) {
			const note =
				"The store has one day of history. The curves start with the loads of a second day.";
			return [siteUi.card("Growth", siteUi.muted(note))];
		}
		/** @type {(key: "tables" | "bytes", say: (value: number) => string) => DomChild} */
		const chart = (key, say) =>
			growth.some((point) => point[key]) &&
			siteChart.line(
				growth.map((point) => [point.time.slice(0, 10), point[key]]),
				say,
			);
		return [
			siteUi.card("Tables over time", chart("tables", siteText.short)),
			siteUi.card("Storage over time", chart("bytes", siteText.bytes)),
		];
	},

	/** @param {SiteFigures["sources"]} sources */
	freshness(sources) {
		/** @param {{state: string}} source */
		const isWell = ({ state }) => Number(["ok", "idle"].includes(state));
		return siteUi.card(
			["Freshness of sources ", siteUi.muted(`as of ${siteText.time(siteData.manifest.made)}`)],
			siteUi.table(
				["Source", "State", "Last load"],
				sources
					.slice().sort((a, b) => isWell(a) - isWell(b))
					.map(({ name, state, loaded }) => [
						name,
						siteUi.state(state),
						loaded ? siteText.time(loaded) : "never",
					]),
			),
		);
	},

	/** @param {SiteDatabase} database */
	row(database) {
		const { db } = siteText.parse(database.first);
		return [
			siteUi.filter("db", db),
			siteText.count(database.tables),
			database.bytes > 0 && siteText.bytes(database.bytes),
			...siteDashboard.COVERAGE.map(({ part, whole, lacks }) => {
				const share = database[part] / database[whole];
				const href = share < 1 && siteText.address("search", { db, lacks });
				return (
					database[whole] > 0 &&
					dom.make(
						href ? "a" : "span",
						{ class: "site-share", href },
						siteChart.bar(share, siteChart.tone(share)),
						siteText.percent(share),
					)
				);
			}),
		];
	},

	/** @returns {Promise<SiteView>} */
	async view() {
		const [places, figures] = await Promise.all([
			siteData.places(),
			/** @type {Promise<SiteFigures>} */ (siteData.piece("dashboard")),
		]);
		const databases = figures.databases.slice().sort(
			(a, b) => b.bytes - a.bytes || b.tables - a.tables,
		);
		/** @param {SiteSum} key */
		const sum = (key) => databases.reduce((total, database) => total + database[key], 0);
		const heaviest = databases
			.filter(({ bytes }) => bytes > 0)
			.slice(0, siteDashboard.MOST_RANKED);
		const heads = [
			"Database",
			"#Tables",
			"#Storage",
			...siteDashboard.COVERAGE.map(({ name }) => name),
		];
		const body = [
			dom.make("h1", {}, "Dashboard"),
			siteUi.tiles([
				...siteHome.typeFigures(places),
				["Columns", siteText.count(sum("columns"))],
				["Storage", sum("bytes") > 0 && siteText.bytes(sum("bytes"))],
			]),
			siteDashboard.coverage(sum),
			siteUi.box(
				"grid",
				siteDashboard.growth(figures.growth),
				siteUi.card(
					"Storage by database",
					siteChart.ranking(
						heaviest.map(({ first, bytes }) => [
							siteUi.filter("db", siteText.parse(first).db),
							bytes,
						]),
						siteText.bytes,
					),
				),
				siteUi.card(
					"Largest tables",
					siteChart.ranking(
						figures.largest.map(({ root, bytes }) => [siteUi.link(root), bytes]),
						siteText.bytes,
					),
				),
				siteDashboard.freshness(figures.sources),
			),
			siteUi.card("By database", siteUi.table(heads, databases.map(siteDashboard.row))),
		];
		return { title: "Dashboard", body };
	},
};
