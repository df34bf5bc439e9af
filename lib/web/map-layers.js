// The second and third steps of the layout: the order within each layer, and then the heights.
"use strict";

/**
 * @typedef {object} MapCell A box, or a lane that wires take through a layer.
 * @property {boolean} isLane
 * @property {number} height
 * @property {number} order Within its layer.
 * @property {number} y
 * @property {MapTie[]} left
 * @property {MapTie[]} right
 *
 * @typedef {object} MapTie A wire's piece, to a cell of the next layer on one side.
 * @property {MapCell} other
 * @property {number} here How far below the cell's top it ends.
 * @property {number} there
 * @property {number} weight
 */

class MapLayers {
	static #GAP = { boxes: 22, boxAndLane: 14, lanes: 7 };
	/** Sweeps are fewer in a large map, so that they visit about this many cells. */
	static #EFFORT = 100000;

	/** @param {MapCell[][]} layers */
	constructor(layers) {
		const cells = layers.reduce((sum, layer) => sum + layer.length, 1);
		this.layers = layers;
		this.sweeps = Math.max(2, Math.min(16, Math.floor(MapLayers.#EFFORT / cells)));
	}

	/** Sorts by the mean place of neighbours, to and fro, and keeps the order that crosses least. */
	untangle() {
		let best = { crossings: Infinity, layers: this.layers };
		this.layers.forEach(MapLayers.#number);
		for (let sweep = 0; sweep < this.sweeps && best.crossings > 0; sweep++) {
			const side = sweep % 2 ? "right" : "left";
			for (const layer of sweep % 2 ? this.layers.slice().reverse() : this.layers) {
				MapLayers.#sort(layer, side);
			}
			const crossings = this.layers.reduce(
				(sum, layer) => sum + MapLayers.#crossings(layer),
				0,
			);
			if (crossings < best.crossings) {
				best = { crossings, layers: this.layers.map((layer) => [...layer]) };
			}
		}
		this.layers = best.layers;
	}

	/** Moves cells towards their neighbours, so that wires run as level as the order allows. */
	align() {
		this.layers.forEach((layer) => MapLayers.#place(layer, []));
		for (let sweep = 0; sweep < 2 * this.sweeps; sweep++) {
			for (const layer of sweep % 2 ? this.layers.slice().reverse() : this.layers) {
				MapLayers.#place(layer, sweep < 2 ? [sweep ? "right" : "left"] : ["left", "right"]);
			}
		}
		const top = Math.min(...this.layers.map((layer) => layer[0]?.y ?? Infinity));
		for (const cell of this.layers.flat()) {
			cell.y = Math.round(cell.y - top);
		}
	}

	/** @param {MapCell[]} layer */
	static #number(layer) {
		layer.forEach((cell, order) => (cell.order = order));
	}

	/**
	 * The order of the cell at the far end, and as a fraction, how far down that cell it ends.
	 * @param {MapTie} tie
	 */
	static #endOf({ other, there }) {
		return other.order + there / (other.height + 1);
	}

	/**
	 * A cell with no neighbour on that side keeps its place.
	 * @param {MapCell[]} layer
	 * @param {"left" | "right"} side
	 */
	static #sort(layer, side) {
		const tied = layer.filter((cell) => cell[side].length);
		const places = tied.map((cell) => cell.order);
		const pulls = tied.map((cell) => {
			let sum = 0;
			let weights = 0;
			for (const tie of cell[side]) {
				sum += tie.weight * MapLayers.#endOf(tie);
				weights += tie.weight;
			}
			return { cell, mean: sum / weights };
		});
		pulls.sort((a, b) => a.mean - b.mean).forEach(({ cell }, i) => (layer[places[i]] = cell));
		MapLayers.#number(layer);
	}

	/**
	 * Counts those to the right of a layer, with a Fenwick tree of the ends that have been seen.
	 * @param {MapCell[]} layer
	 */
	static #crossings(layer) {
		const endOf = MapLayers.#endOf;
		const ties = layer.flatMap((cell) =>
			cell.right.slice().sort((a, b) => a.here - b.here || endOf(a) - endOf(b)),
		);
		const sorted = Float64Array.from(ties, endOf).sort();
		const numbers = new Map(Array.from(sorted, (end, i) => [end, i + 1]));
		const ends = ties.map((tie) => numbers.get(endOf(tie)) ?? 1);
		const tree = new Uint32Array(ends.length + 1);
		let crossings = 0;
		ends.forEach((end, seen) => {
			crossings += seen;
			for (let i = end; i > 0; i -= i & -i) {
				crossings -= tree[i];
			}
			for (let i = end; i < tree.length; i += i & -i) {
				tree[i]++;
			}
		});
		return crossings;
	}

	/**
	 * @param {MapCell} above
	 * @param {MapCell} below
	 */
	static #gap(above, below) {
		const { boxes, boxAndLane, lanes } = MapLayers.#GAP;
		return [boxes, boxAndLane, lanes][Number(above.isLane) + Number(below.isLane)];
	}

	/**
	 * Where a cell's neighbours would have it, and how much they care.
	 * @param {MapCell} cell
	 * @param {("left" | "right")[]} sides
	 */
	static #wish(cell, sides) {
		let weight = 0.001;
		let sum = weight * cell.y;
		for (const side of sides) {
			for (const tie of cell[side]) {
				const pull = tie.weight * (cell.isLane && tie.other.isLane ? 4 : 1);
				sum += pull * (tie.other.y + tie.there - tie.here);
				weight += pull;
			}
		}
		return { y: sum / weight, weight };
	}

	/**
	 * The heights nearest to the cells' wishes, by least squares: cells that would overlap are pooled,
	 * and move as one.
	 * @param {MapCell[]} layer
	 * @param {("left" | "right")[]} sides
	 */
	static #place(layer, sides) {
		/** @type {{y: number, weight: number, first: number}[]} */
		const pools = [];
		const offsets = [0];
		layer.forEach((cell, i) => {
			if (i > 0) {
				offsets[i] =
					offsets[i - 1] + layer[i - 1].height + MapLayers.#gap(layer[i - 1], cell);
			}
			const wish = MapLayers.#wish(cell, sides);
			const pool = { y: wish.y - offsets[i], weight: wish.weight, first: i };
			for (let last; (last = pools.at(-1)) && last.y > pool.y; pools.pop()) {
				pool.y =
					(pool.y * pool.weight + last.y * last.weight) / (pool.weight + last.weight);
				pool.weight += last.weight;
				pool.first = last.first;
			}
			pools.push(pool);
		});
		pools.forEach((pool, next) => {
			for (let i = pool.first; i < (pools[next + 1]?.first ?? layer.length); i++) {
				layer[i].y = pool.y + offsets[i];
			}
		});
	}
}
