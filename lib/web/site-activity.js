// The tabs of a profile that tell what happens to an asset: runs and checks, usage, and changes.
"use strict";

const siteActivity = {
	MOST_RANKED: 10,
	DAY: 86400000,

	/** @param {SiteFacts} job */
	job({ urn, runs = [], success_rate, mean_seconds }) {
		const summary = [
			siteUi.figure(
				success_rate,
				(rate) => `${siteText.percent(rate)} of the last runs succeeded`,
			),
			siteUi.figure(mean_seconds, (seconds) => `in ${siteText.duration(seconds)} on average`),
		];
		const rows = /** @type {SiteFacts[]} */ (runs).map((run) => [
			siteUi.state(run.state ?? "unknown"),
			run.started && siteText.time(run.started),
			run.data_date,
			siteUi.figure(run.seconds, siteText.duration),
			siteUi.figure(run.rows, siteText.count),
			run.error,
		]);
		return siteUi.card(
			siteUi.link(siteText.root(urn)),
			siteUi.muted(rows.length ? summary.filter(Boolean).join(", ") : "No run is known."),
			siteUi.table(["State", "Started", "Data date", "#Took", "#Rows", "Error"], rows),
		);
	},

	/** @param {SiteFacts[]} checks */
	checks(checks) {
		/** @param {string} urn */
		const parts = (urn) => siteText.parse(siteText.root(urn)).parts;
		/** @param {SiteFacts} check */
		const rank = (check) => ["warning", "failed"].indexOf(check.state);
		return siteUi.card(
			"Checks",
			siteUi.table(
				["State", "Column", "Rule", "Found", "Checked"],
				checks
					.slice().sort((a, b) => rank(b) - rank(a))
					.map((check) => [
						siteUi.state(check.state ?? "not run"),
						check.on && dom.make("code", {}, parts(check.on).slice(3).join(".")),
						check.rule ?? parts(check.urn).slice(1).join("."),
						check.message,
						check.checked && siteText.time(check.checked),
					]),
			),
		);
	},

	/**
	 * @param {SiteAsset} asset
	 * @returns {SiteTab}
	 */
	runs({ production, quality }) {
		/** @type {SiteFacts[]} */
		const baselines = production?.baselines ?? [];
		return {
			body: [
				...baselines.map(
					({ finish_by, timezone = "UTC" }) =>
						finish_by &&
						siteUi.box("note", `Promised to be ready by ${finish_by}, ${timezone}.`),
				),
				...(production?.jobs ?? []).map(siteActivity.job),
				siteActivity.checks(quality?.checks ?? []),
			],
		};
	},

	/**
	 * @param {SiteAsset} asset
	 * @returns {SiteTab}
	 */
	usage({ usage = {} }) {
		/** @type {number[]} */
		const daily = usage.daily;
		/** @type {[string, number][]} */
		const points = daily.map((count, i) => {
			const time = Date.parse(usage.as_of) - (daily.length - 1 - i) * siteActivity.DAY;
			return [new Date(time).toISOString().slice(0, 10), count];
		});
		const rankings = ["departments", "users", "columns"].map((key) =>
			siteUi.card(
				siteText.heading(key),
				siteChart.ranking(
					/** @type {SiteFacts[]} */ (usage[key] ?? [])
						.slice(0, siteActivity.MOST_RANKED)
						.map(({ name, heat }) => [name, heat]),
					siteText.short,
				),
			),
		);
		return {
			body: [
				siteUi.card(
					[
						"Queries a day ",
						usage.last_used && siteUi.muted(`last used ${usage.last_used}`),
					],
					siteChart.columns(points, siteText.short),
				),
				siteUi.box("grid", rankings),
				siteUi.muted(
					"The bars show heat: queries, each counting half for every 30 days of its age.",
				),
			],
		};
	},

	/**
	 * @param {SiteAsset} asset
	 * @returns {SiteTab}
	 */
	changes({ changes = [] }) {
		const rows = changes.map(({ time, revision, what }, i) => [
			time && revision !== changes[i - 1]?.revision && siteText.time(time),
			what,
		]);
		return { body: [siteUi.card("The last changes", siteUi.table(["When", "What"], rows))] };
	},
};
