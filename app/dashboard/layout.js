// Where each friend goes, in time linear in their number. Groups are discs in a ring around the ego,
// with the partner beside the ego. Friends who are tied to no other have a disc of their own.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** @typedef {Point & {radius: number, group: number}} Disc */

/**
 * The least ring on which discs of these radii fit side by side.
 * @param {number[]} radii
 */
function ringFor(radii) {
  /** @param {number} ring */
  const turn = (ring) => radii.reduce((sum, radius) => sum + 2 * Math.asin((radius + 0.3) / (ring + radius)), 0);
  let ring = 2.2 + 0.3 * Math.max(0, ...radii);
  while (turn(ring) > 2 * Math.PI) ring *= 1.05;
  return { ring, stretch: (2 * Math.PI) / (turn(ring) || 1) };
}

/**
 * Neighbours in a group are about one unit apart.
 * @param {CircleAnswer} circle @returns {{places: Point[], ego: Point, discs: Disc[]}}
 */
function layOut(circle) {
  /** @type {Map<number, number[]>} */
  const groups = new Map();
  circle.friends.forEach((friend, place) => {
    const group = friend.group ?? -1;
    if (!groups.has(group)) groups.set(group, []);
    if (place !== circle.partner) groups.get(group)?.push(place);
  });
  const members = [...groups].filter(([, places]) => places.length > 0).sort(([a], [b]) => a - b);
  const radii = members.map(([, places]) => 0.62 * Math.sqrt(places.length) + 0.35);
  const { ring, stretch } = ringFor(radii);

  /** @type {Point[]} */
  const places = [];
  let angle = -Math.PI / 2;
  const discs = members.map(([group, own], i) => {
    const half = stretch * Math.asin((radii[i] + 0.3) / (ring + radii[i]));
    angle += i === 0 ? 0 : half;
    const disc = { x: (ring + radii[i]) * Math.cos(angle), y: (ring + radii[i]) * Math.sin(angle), radius: radii[i], group };
    angle += half;
    // Like the seeds of a sunflower, with the best-tied in the middle.
    own.sort((a, b) => (circle.friends[b].embeddedness ?? 0) - (circle.friends[a].embeddedness ?? 0));
    own.forEach((place, seed) => {
      const out = own.length === 1 ? 0 : 0.62 * Math.sqrt(seed + 0.5);
      places[place] = { x: disc.x + out * Math.cos(seed * GOLDEN_ANGLE), y: disc.y + out * Math.sin(seed * GOLDEN_ANGLE) };
    });
    return disc;
  });
  if (circle.partner === undefined) return { places, ego: { x: 0, y: 0 }, discs };
  places[circle.partner] = { x: 0.42 * ring, y: 0 };
  return { places, ego: { x: -0.42 * ring, y: 0 }, discs };
}
